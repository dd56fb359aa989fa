import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import * as z from 'zod'
import { CONVERSATIONS_PORT, type Exposure, type RelayConfig } from '../config.ts'
import { parseTarget } from '../dev-server/target.ts'
import { UsageError } from '../errors.ts'
import { parseMapping } from '../proxy/mappings.ts'
import { parseOrigin } from '../tunnel/origin.ts'
import { argument, flag, toggle } from './fields.ts'
import { names, port, seconds, text } from './inputs.ts'

export const startInput = z.object({
  target: argument('the dev server’s port or URL', text(2000).optional()),
  port: flag('<port>', 'the local listener’s port', port.optional(), {
    note: 'default: a free one',
    short: 'p',
    env: 'TAPLINE_PORT',
  }),
  devicePort: flag('<port>', 'the port that the tunnel or phone reaches', port.optional()),
  new: toggle('begin a new session'),
  tunnel: toggle('use a Cloudflare Quick Tunnel', { note: 'the default', off: 'serve only this computer' }),
  lan: toggle('serve phones on this network, with no tunnel'),
  origin: flag('<url>', 'use your own tunnel', text(300).optional(), { note: 'point it at --device-port' }),
  cloudflared: flag('<path>', 'the cloudflared to run', text(2000).optional()),
  map: flag('<port>', 'other local ports or origins that the app calls', names.optional()),
  maps: flag('<dir>', 'a folder with a built app’s source maps', z.array(text(2000)).optional()),
  keepHost: toggle('send the public Host to the dev server', { off: 'send it localhost (the default)' }),
  light: toggle('keep no deep record, and rewrite no script', { off: 'record everything (the default)' }),
  mask: toggle('mask secrets', { note: 'the default', off: 'record secrets as they are' }),
  maskKey: flag('<key>', 'also mask this key', names.optional()),
  conversations: toggle('also store an agent’s conversations', {
    note: 'on port 8787 unless told',
    off: 'do not (the default)',
  }),
  /** The relay ends with the calling process. */
  foreground: toggle('stay, and print events as they come', { short: 'f' }),
  timeout: flag('<s>', 'how long to wait for the tunnel', seconds.default(60), { note: 'default: 60' }),
})
export type StartInput = z.output<typeof startInput>

function exposureOf({ tunnel, lan, origin, cloudflared }: StartInput, cwd: string): Exposure | undefined {
  const chosen = [lan && '--lan', origin && '--origin', cloudflared && '--cloudflared'].filter(Boolean)
  // --lan and --origin start no tunnel, so --no-tunnel does not conflict with them.
  if (tunnel === false && cloudflared) chosen.push('--no-tunnel')
  if (chosen.length > 1)
    throw new UsageError(
      'conflicting_flags',
      `${chosen.join(' and ')} cannot be used together.`,
      'Choose one.',
    )
  if (lan) return { mode: 'lan' }
  if (origin) return { mode: 'origin', origin: parseOrigin(origin) }
  if (tunnel === false) return { mode: 'loopback' }
  if (cloudflared)
    return { mode: 'quick', cloudflared: /[/\\]/.test(cloudflared) ? resolve(cwd, cloudflared) : cloudflared }
  return tunnel ? { mode: 'quick' } : undefined
}

function mapFolder(typed: string, cwd: string): string {
  const folder = resolve(cwd, typed)
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder
  throw new UsageError(
    'bad_maps',
    `${folder} is not a folder.`,
    'Give --maps the folder of your build, such as dist.',
  )
}

/** Merges the requested settings over those of the last run. */
export function configOf(input: StartInput, cwd: string, last?: RelayConfig): RelayConfig {
  const union = (old: string[] = [], added: string[] = []): string[] => [...new Set([...old, ...added])]
  // With only conversations to serve, there is nothing for a phone to reach.
  const usual: Exposure = { mode: input.conversations && !input.target ? 'loopback' : 'quick' }
  return {
    exposure: exposureOf(input, cwd) ?? last?.exposure ?? usual,
    port:
      (input.port ?? last?.port ?? (input.conversations && !last?.conversations && CONVERSATIONS_PORT)) ||
      undefined,
    devicePort: input.devicePort || last?.devicePort,
    conversations: input.conversations ?? last?.conversations ?? false,
    light: input.light ?? last?.light ?? false,
    mask: input.mask ?? last?.mask ?? true,
    maskKeys: union(last?.maskKeys, input.maskKey),
    app: {
      target: input.target ? parseTarget(input.target) : last?.app.target,
      map: union(
        last?.app.map,
        input.map?.map((typed) => parseMapping(typed).origin),
      ),
      maps: union(
        last?.app.maps,
        input.maps?.map((folder) => mapFolder(folder, cwd)),
      ),
      keepHost: input.keepHost ?? last?.app.keepHost ?? false,
    },
  }
}

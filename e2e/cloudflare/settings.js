// How the real cloudflared reads its flags, the user's config file and the environment.
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

const SWITCHES = ['no-autoupdate', 'management-diagnostics']
const VALUED = ['metrics', 'config', 'protocol', 'max-edge-addr-retries', 'grace-period', 'url']

/** `missing` is a flag that this release should not know. */
export function readFlags(args, missing) {
  const flags = {}
  while (args.length > 0) {
    const [name, value] = args.shift().replace(/^-+/, '').split('=')
    if (name === missing || ![...SWITCHES, ...VALUED].includes(name)) return { flags, unknown: name }
    flags[name] = value ?? (SWITCHES.includes(name) ? 'true' : args.shift())
  }
  return { flags }
}

export function readUserSettings(flags, env) {
  if (flags.config && !existsSync(flags.config)) {
    return { error: `open ${flags.config}: no such file or directory` }
  }
  const path = flags.config ?? defaultConfig()
  const config = path ? readFileSync(path, 'utf8') : ''
  const setting = (name) => new RegExp(`^${name}:[ \\t]*(.*)`, 'm').exec(config)?.[1]
  return {
    unparsable:
      !/^(true|false|[01tf]|)$/i.test(env.NO_AUTOUPDATE ?? '') || /\D/.test(env.TUNNEL_RETRIES ?? ''),
    named: Boolean(env.TUNNEL_NAME ?? setting('name')),
    quiet: /warn|error|fatal/.test(env.TUNNEL_LOGLEVEL ?? setting('loglevel') ?? ''),
    ingress: setting('ingress') !== undefined,
    helloWorld: env.TUNNEL_HELLO_WORLD !== undefined,
    hostHeader: env.TUNNEL_HTTP_HOST_HEADER,
    printed: Object.entries(env)
      .map(([name, value]) => `${name}:${value}`)
      .filter((entry) => entry.includes('TUNNEL_'))
      .join(' '),
  }
}

function defaultConfig() {
  return ['.cloudflared', '.cloudflare-warp', 'cloudflare-warp']
    .flatMap((folder) => ['config.yml', 'config.yaml'].map((name) => join(homedir(), folder, name)))
    .find(existsSync)
}

import type { Platform } from '../core/platform.ts'
import { type Log, startProbe } from '../core/probe.ts'
import { reportKeyOf } from '../core/report-url.ts'
import type { Settings } from '../core/wire.ts'
import { bodyFeed } from '../web/body-feed.ts'
import { commandsModule } from './commands.ts'
import type { RunningProbe } from './deferred.ts'
import { describeDevice } from './device.ts'
import { fetchModuleScript } from './module-scripts.ts'
import { noteBuiltIns } from './phone/built-ins.ts'
import { noteForReplay } from './phone/for-replay.ts'
import { createPlatform } from './platform.ts'
import { pageRecorders } from './recorders.ts'
import { reloadModule } from './reload.ts'
import { watchResources } from './resource-feed.ts'
import { storage } from './storage.ts'
import { watchStoredData } from './stored/watch.ts'
import { createSend, createTransport, type RelayAddress } from './transport.ts'
import { watchWorkers } from './workers/feed.ts'

export const page = (typeof window === 'undefined' ? {} : window) as { tapline?: { log: Log } }

/**
 * Returns the relay's address, from the running script's tag. The tag is removed, because an unexpected node
 * breaks the hydration of a whole document.
 */
export function takeOwnScript(): RelayAddress {
  const script = document.currentScript as HTMLScriptElement
  script.remove()
  return { url: script.src.replace(/\/\w+\.js(\?.*)?$/, ''), nonce: script.nonce }
}

/** Starts recording this page, unless a probe is already running. The caller must then call `startDeferred`. */
export function start(relay: RelayAddress, settings: Partial<Settings>): RunningProbe | undefined {
  if (page.tapline && 'log' in page.tapline) return undefined
  const info = describeDevice()
  const platform: Platform = {
    ...createPlatform(createTransport(relay), info),
    role: info.frame ? 'frame' : 'page',
    fetchModule: (name) => fetchModuleScript(name, relay),
  }
  const probe = startProbe(platform, reportKeyOf(relay.url), settings)
  page.tapline = { log: probe.log }

  const send = createSend()
  const resources = probe.guard(watchResources)(probe, relay)
  bodyFeed.copies = []
  probe.use(...pageRecorders(probe))
  if (platform.role === 'page') probe.use(reloadModule, commandsModule)
  const stored = probe.guard(watchStoredData)(probe)
  const builtIns = probe.guard(noteBuiltIns)()
  if (platform.role === 'page') probe.guard(noteForReplay)(probe)
  const workers = watchWorkers(probe, !!resources)
  return { probe, info, relay, send, storage, stored, builtIns, resources, bodyFeed, workers }
}

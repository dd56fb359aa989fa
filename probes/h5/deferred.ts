import type { KeyValueStore } from '../core/platform.ts'
import type { Probe } from '../core/probe.ts'
import { doNothing } from '../core/text.ts'
import type { DeviceInfo } from '../core/wire.ts'
import type { BodyFeed } from '../web/body-feed.ts'
import type { Trace } from '../web/calls/trace.ts'
import { keepWholeBodies } from './deep/bodies.ts'
import { startDeepRecord } from './deep/start.ts'
import { framesModule } from './frames.ts'
import { hardReloadModule } from './hard-reload.ts'
import { LATER_RECORDERS } from './later-recorders.ts'
import { reportLoadedFiles } from './loaded-files.ts'
import { type BeforeApp, startPhone } from './phone/start.ts'
import type { ResourceFeed } from './resource-feed.ts'
import { createPost, type RelayAddress, type Send } from './transport.ts'
import { showIndicator } from './ui/indicator.ts'
import type { WorkerFeed } from './workers/feed.ts'
import { workersModule } from './workers/module.ts'

/** The state that the blocking part of the probe passes to the deferred part. */
export interface RunningProbe extends BeforeApp {
  probe: Probe
  info: DeviceInfo
  relay: RelayAddress
  /** Created before XHR was patched, so its requests are not recorded. */
  send: Send
  storage: KeyValueStore
  resources: ResourceFeed | undefined
  workers: WorkerFeed
  bodyFeed: BodyFeed
  /** Set only behind the proxy, which instruments the app's scripts to fill the trace. */
  trace?: Trace | undefined
}

/** Starts everything that need not run before the app's first line. */
export function startDeferred(running: RunningProbe): void {
  const { probe, info, relay, send, storage, resources } = running
  const post = createPost(relay, send)
  if (resources) probe.guard(reportLoadedFiles)(probe, post, resources)
  probe.guard(startDeepRecord)(probe, info, storage, post)
  probe.guard(keepWholeBodies)(probe, storage, running.bodyFeed)
  running.workers.addBody = (copy) => running.bodyFeed.copies?.push(copy)
  probe.use(...LATER_RECORDERS, framesModule)
  probe.guard(startPhone)(running, post)
  probe.use(workersModule(running))
  loadDeepRecorder(probe, 'steps')
  if (info.frame) return
  probe.use(hardReloadModule(running))
  probe.guard(showIndicator)(running)
  loadDeepRecorder(probe, 'screen')
}

/** If the module cannot be loaded now, the next view tries again. */
function loadDeepRecorder(probe: Probe, name: string): void {
  const load = (): void => void (probe.settings.deepBytes > 0 && probe.load(name).catch(doNothing))
  load()
  probe.onView(load)
}

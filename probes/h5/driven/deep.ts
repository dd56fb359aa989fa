/** The entry of `driven-deep.js`. It records all that a phone does, so that a replay can be compared with one. */
import { createSerialiser } from '../../core/deep/backlog.ts'
import type { DeepRequest } from '../../core/deep-wire.ts'
import type { Probe } from '../../core/probe.ts'
import { doNothing } from '../../core/text.ts'
import { callsModule } from '../calls/module.ts'
import { startPageTracer } from '../calls/start.ts'
import { listen } from '../dom/rewrites.ts'
import { startStoredData } from '../phone/start.ts'
import { screenModule } from '../screen/module.ts'
import { storage } from '../storage.ts'
import { watchStoredData } from '../stored/watch.ts'
import { workerCallsModule } from '../workers/calls.ts'
import { watchWorkers } from '../workers/feed.ts'
import { workersModule } from '../workers/module.ts'
import { startDriven } from './start.ts'

const SEND_EVERY_MS = 250
/** A binding that is called as a page closes is not heard, so the next page sends this. */
const LEFT_KEY = 'tapline:left-unsent'

const page = window as unknown as { __taplineDeep(body: string): Promise<void> }

/** Nobody's consent is needed here, so all of it goes at once. Returns a function that sends what there is. */
function deliverDeepRecord(probe: Probe, isFrame: boolean): () => Promise<void> {
  const { clock, deep, deviceKey: key } = probe
  const { stream, startedAt } = probe.outbox.own
  const serialise = createSerialiser(probe)

  function takeMessage(): string | undefined {
    const events = deep.entries.splice(0).map((entry) => serialise(entry, deep))
    deep.size = 0
    if (events.length === 0) return undefined
    const head: DeepRequest = { key, stream, startedAt, sentAt: clock.now() }
    return `${JSON.stringify(head).slice(0, -1)},"events":[${events.join()}]}`
  }

  async function send(message: string | null | undefined): Promise<void> {
    if (message) await page.__taplineDeep(message).catch(doNothing)
  }

  function keepSending(): void {
    void send(takeMessage())
    clock.after(SEND_EVERY_MS, keepSending)
  }

  if (!isFrame) {
    void send(storage.read(LEFT_KEY))
    storage.remove(LEFT_KEY)
    listen(probe, window, 'pagehide', () => storage.write(LEFT_KEY, takeMessage() || ''))
  }
  keepSending()
  return () => send(takeMessage())
}

startDriven((probe, info) => {
  const stored = watchStoredData(probe)
  const running = { probe, info, storage, stored, workers: watchWorkers(probe, true), resources: {} }
  const trace = startPageTracer(probe)
  if (trace) probe.use(callsModule(probe, trace), workerCallsModule(running))
  startStoredData(running)
  probe.use(workersModule(running))
  if (!info.frame) probe.use(screenModule)
  return deliverDeepRecord(probe, !!info.frame)
})

/**
 * The entry of `driven-deep.js`.
 * It records everything that a phone does, so that a replay can be compared with the phone.
 */
import { createSerialiser, forgetUpTo } from '../../core/deep/backlog.ts'
import type { DeepEntry } from '../../core/deep-buffer.ts'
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
/**
 * A binding call from a closing page is lost, so the unsent events are stored under this key for the next page to send.
 */
const LEFT_KEY = 'tapline:left-unsent'

const page = window as unknown as { __taplineDeep(body: string): Promise<void> }

/**
 * Sends the deep record continuously, since no consent is needed here.
 * Returns a function that sends the pending events.
 */
function deliverDeepRecord(probe: Probe, isFrame: boolean): () => Promise<void> {
  const { clock, deep, deviceKey: key } = probe
  const { stream, startedAt } = probe.outbox.own
  const serialise = createSerialiser(probe)
  let sentUpTo = 0

  function messageOf(entries: DeepEntry[]): string {
    const head: DeepRequest = { key, stream, startedAt, sentAt: clock.now() }
    const events = entries.map((entry) => serialise(entry, deep))
    return events.length > 0 ? `${JSON.stringify(head).slice(0, -1)},"events":[${events.join()}]}` : ''
  }

  /** Entries are kept until the driver has stored them, because the page may close meanwhile. */
  async function send(): Promise<void> {
    const message = messageOf(deep.entries.filter(({ n }) => n > sentUpTo))
    const { last } = deep
    sentUpTo = last
    if (message) await page.__taplineDeep(message).then(() => forgetUpTo(deep, last), doNothing)
  }

  function keepSending(): void {
    void send()
    clock.after(SEND_EVERY_MS, keepSending)
  }

  if (!isFrame) {
    const left = storage.read(LEFT_KEY)
    storage.remove(LEFT_KEY)
    if (left) page.__taplineDeep(left).catch(doNothing)
    listen(probe, window, 'pagehide', () => storage.write(LEFT_KEY, messageOf(deep.entries)))
  }
  keepSending()
  return send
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

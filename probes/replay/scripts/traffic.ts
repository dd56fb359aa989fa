/** Runs in a page or a worker, and handles the parts of replaying traffic that a Playwright route cannot. */
import type { TrafficScript } from '../../core/replay/traffic.ts'
import { adaptCalls } from '../traffic/calls.ts'
import { openChannel } from '../traffic/channel.ts'
import { replaceConnections } from '../traffic/connections.ts'
import { watchForLeaving } from '../traffic/leaving.ts'
import { acceptConnections, prepareInlineWorkers, replaceSharedWorker } from '../traffic/workers.ts'

declare const given: TrafficScript

/** Prevents a second start, since a page or another worker may load a worker's script again. */
const STARTED = Symbol.for('tapline.replay.traffic')

if (!(STARTED in globalThis)) {
  Object.defineProperty(globalThis, STARTED, { value: true })
  const channel = openChannel(given.channelPath)
  adaptCalls(channel, given.noteHeader)
  replaceConnections(channel, given.toolSockets)
  if (given.workerCode) {
    watchForLeaving()
    prepareInlineWorkers(given.workerCode)
    replaceSharedWorker()
  } else acceptConnections()
}

import type { ProbeModule } from '../../core/kernel.ts'
import type { Probe } from '../../core/probe.ts'
import type { FromPage } from '../../core/worker-wire.ts'
import { sendBatches } from '../../web/calls/batches.ts'
import { type Gathered, nothingGathered } from '../../web/calls/trace.ts'
import { INDICATOR_TAG } from '../dom/elements.ts'
import { listen } from '../dom/rewrites.ts'
import type { WorkerFeed } from './feed.ts'

interface Running {
  probe: Probe
  workers: WorkerFeed
}

/** Each worker's call ids start at a multiple of this, so they never collide with the page's or another worker's. */
const IDS_FOR_EACH = 1e10

/** Masks the call traces of the page's workers, and adds them to its deep record. */
export function workerCallsModule({ probe, workers: feed }: Running): ProbeModule {
  const firstIds = new Map<string, number>()
  let arrived = nothingGathered()
  let worker = ''
  const trace = { take: () => arrived } as Parameters<typeof sendBatches>[0]
  const send = sendBatches(trace, probe, (event) => {
    const named = probe.masker.text(worker)
    probe.deep.add({ ...event, data: () => ({ ...(event.data() as object), worker: named }) })
  })

  function add(gathered: Gathered, id: string, label: string): void {
    const first = firstIds.get(id) || (firstIds.size + 1) * IDS_FOR_EACH
    firstIds.set(id, first)
    const moved = (step: number | undefined): number | undefined => step && first + step
    const isSecret = probe.masker.isEntering()
    const catches = isSecret ? [] : gathered.catches
    worker = label
    arrived = {
      ...gathered,
      calls: gathered.calls.map((call) => ({
        ...call,
        id: first + call.id,
        end: moved(call.end),
        parent: moved(call.parent),
        isSecret,
      })),
      catches: catches.map((one) => ({ ...one, id: first + one.id, parent: moved(one.parent) })),
    }
    send()
  }

  return {
    records: ['trace'],
    start(kernel) {
      const tell = (isOnCard: boolean): void => {
        const message: FromPage = { page: probe.outbox.own.stream, say: 'tapped', isOnCard }
        feed.channel?.postMessage(message)
      }
      feed.addCalls = (calls, id, label) => add(calls as Gathered, id, label)
      listen(
        kernel,
        window,
        `${'PointerEvent' in window ? 'pointerdown' : 'touchstart'} change`,
        ({ target }) => tell((target as Element).localName === INDICATOR_TAG),
      )
      kernel.onView((_view, isNewCard) => isNewCard && tell(false))
    },
  }
}

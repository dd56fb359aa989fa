import type { CallBatch } from '../../core/calls-wire.ts'
import type { DeepEvent, Kernel } from '../../core/kernel.ts'
import type { Json } from '../../core/wire.ts'
import { createMasking, type Masking } from './masking.ts'
import type { Trace } from './trace.ts'

/**
 * How long described calls wait to be batched.
 * Counts alone wait for the next tap, so that an animation causes no batches.
 */
const BATCH_MS = 2000
const BYTES = { call: 500, count: 40 }

/** Returns a function that flushes what the tracer has gathered to the deep record. */
export function sendBatches(
  trace: Pick<Trace, 'take' | 'onDescribed'>,
  kernel: Masking & Pick<Kernel, 'clock' | 'guard' | 'wasPausedAt'>,
  add: (event: DeepEvent) => void,
): (withUnsettled?: boolean) => void {
  const mask = createMasking(kernel)
  let cancelTimer: (() => void) | undefined

  function send(withUnsettled?: boolean): void {
    const gathered = trace.take(withUnsettled)
    cancelTimer?.()
    cancelTimer = undefined
    const { since, ran } = gathered
    if (!since) return
    const counts = ran.map(({ site, count }): CallBatch['counts'][number] => [...site, count])
    for (const fn of ran) fn.count = 0
    // An async call can outlast the pause that it began in, if its tracer did not know of that pause.
    const isKept = gathered.calls.map(({ t }) => !kernel.wasPausedAt(t))
    const described = isKept.filter(Boolean).length
    function body(): Json {
      // Mask before dropping, since a dropped call's arguments may show that its callees handle a secret.
      const masked = mask(gathered)
      return { ...masked, calls: masked.calls.filter((_, index) => isKept[index]), counts } as unknown as Json
    }
    add({
      kind: 'trace',
      name: 'calls',
      t: since,
      ms: kernel.clock.now() - since,
      bytes: described * BYTES.call + counts.length * BYTES.count,
      data: () => ({ described, calls: counts.reduce((sum, [, , count]) => sum + count, 0) }),
      body,
    })
  }

  trace.onDescribed = () => {
    cancelTimer ||= kernel.clock.after(BATCH_MS, kernel.guard(send))
  }
  return send
}

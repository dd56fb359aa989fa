import { startPointLogger } from '../web/calls/points.ts'
import { startTracer } from '../web/calls/tracer.ts'
import type { RecordingKernel } from '../web/kernel.ts'
import type { PageLink } from './page-link.ts'

/** Starts the tracer, and sends the calls to the page, which masks them and adds them to its deep record. */
export function traceCalls(global: object, kernel: RecordingKernel, link: PageLink): void {
  const { clock, guard } = kernel
  const trace = startTracer({
    global,
    clock,
    // Only the page knows of a pause or of a secret being entered, so it handles both.
    isRecording: () => true,
    isSecretMoment: () => false,
    describe: (value) => (value instanceof URL ? String(value) : undefined),
  })

  const send = guard((withUnsettled?: boolean) => {
    const gathered = trace.take(withUnsettled)
    if (!gathered.since) return
    const ran = gathered.ran.map(({ site, count }) => ({ site, count }))
    for (const fn of gathered.ran) fn.count = 0
    const calls = { ...gathered, ran }
    link.send({ calls })
  })
  startPointLogger(kernel, global)
  trace.onDescribed = send
  link.onTap = (isOnCard) => {
    send(isOnCard)
    trace.renew()
  }

  // Flush the trace when the worker replies or closes.
  // It is often terminated then, before the timer that ends a task fires.
  function handOver(): void {
    trace.endTask()
    clock.soon(guard(trace.endTask))
  }
  for (const method of ['postMessage', 'close']) if (method in global) kernel.patch(global, method, handOver)
}

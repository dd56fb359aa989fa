import { read } from '../../core/capture.ts'
import type { Kernel } from '../../core/kernel.ts'
import { startPointLogger } from '../../web/calls/points.ts'
import type { Trace } from '../../web/calls/trace.ts'
import { startTracer } from '../../web/calls/tracer.ts'
import { describeNode } from '../dom/elements.ts'
import { listen } from '../dom/rewrites.ts'

/** Installs the tracer, which must exist before the app's first line. Only a page with traced scripts needs it. */
export function startPageTracer(kernel: Kernel): Trace | undefined {
  if (!kernel.settings.deepBytes) return undefined
  const { clock, deep } = kernel
  const trace = startTracer({
    global: window,
    clock,
    isRecording: deep.isRecording,
    describe: describeNode,
    isSecretMoment: () => kernel.masker.isEntering(),
  })
  listen(
    kernel,
    window,
    'error',
    (event) => event instanceof ErrorEvent && trace.explain(read(event, 'error')),
  )
  // A pause that comes with the first view began before this page loaded.
  let hasView = false
  kernel.onView(() => {
    hasView = true
  })
  kernel.onPause((isPaused) => isPaused && !hasView && trace.forget())
  kernel.onFlush(startPointLogger(kernel, window))
  return trace
}

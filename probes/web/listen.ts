import type { RecordingKernel } from './kernel.ts'

/** Listens before the app does, and in a way that cannot delay scrolling or throw into the page. */
export function listen<E extends Event>(
  kernel: RecordingKernel,
  target: EventTarget | null | undefined,
  types: string,
  listener: (event: E) => void,
): void {
  if (!target?.addEventListener) return
  const guarded = kernel.guard(listener) as EventListener
  for (const type of types.split(' '))
    target.addEventListener(type, guarded, { capture: true, passive: true })
}

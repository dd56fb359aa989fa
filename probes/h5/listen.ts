import type { Probe } from '../core/probe.ts'

/** Listens before the app does, and in a way that cannot delay scrolling or throw into the page. */
export function listen<E extends Event>(
  probe: Probe,
  target: EventTarget | null | undefined,
  types: string,
  listener: (event: E) => void,
): void {
  const guarded = probe.guard(listener) as EventListener
  if (!target || !target.addEventListener) return
  for (const type of types.split(' '))
    target.addEventListener(type, guarded, { capture: true, passive: true })
}

/** Calls `work` at most once in each `ms`, and always once after the last call or before a flush. */
export function thin(probe: Probe, ms: number, work: () => void): () => void {
  let cancel: (() => void) | undefined
  const run = (): void => {
    if (!cancel) return
    cancel()
    cancel = undefined
    work()
  }
  probe.onFlush(run)
  return () => {
    cancel = cancel || probe.clock.after(ms, probe.guard(run))
  }
}

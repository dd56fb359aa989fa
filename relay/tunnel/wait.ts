import { setTimeout as delay } from 'node:timers/promises'

export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return delay(Math.max(0, ms), undefined, { signal })
}

/** Returns a function that gives the milliseconds elapsed since this call, on a monotonic clock. */
export function stopwatch(): () => number {
  const start = performance.now()
  return () => performance.now() - start
}

/** Asks until the answer is truthy, and gives that answer, or `undefined` once the time is up. */
export async function poll<T>(
  ask: () => T | Promise<T>,
  { everyMs, forMs, signal }: { everyMs: number; forMs: number; signal: AbortSignal },
): Promise<T | undefined> {
  const elapsed = stopwatch()
  for (;;) {
    const answer = await ask()
    signal.throwIfAborted()
    if (answer) return answer
    if (elapsed() >= forMs) return undefined
    await sleep(everyMs, signal)
  }
}

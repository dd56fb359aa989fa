/** Timers that can be fast-forwarded. Until that happens, they behave like the browser's own. */
import { overrideMethod, realm } from './override.ts'

interface Timer {
  run(): void
  due: number
  /** Set only for an interval. */
  period: number | undefined
  /** The handle of the real timer that currently backs this one. */
  handle: number
}

export interface Timers {
  /** How much time has been skipped. */
  skipped(): number
  /** Runs each timer that falls due in the next `ms`, in order and at its own time. */
  skip(ms: number): Promise<void>
}

/** After a skip has taken this much real time, each timer that is still due runs only once more. */
const MOST_WORK_MS = 1500
const SHORTEST_PERIOD_MS = 4

export function takeOverTimers(): Timers {
  const realNow = performance.now.bind(performance)
  const setRealTimer = realm.setTimeout.bind(realm)
  const clearRealTimer = realm.clearTimeout.bind(realm)
  const { MessageChannel } = globalThis
  const timers = new Map<number, Timer>()
  let skipped = 0
  const now = (): number => realNow() + skipped

  function arm(id: number, timer: Timer): void {
    clearRealTimer(timer.handle)
    timer.handle = setRealTimer(fire, Math.ceil(timer.due - now()), id)
  }

  function fire(id: number): void {
    const timer = timers.get(id)
    if (!timer) return
    clearRealTimer(timer.handle)
    if (timer.period === undefined) timers.delete(id)
    else {
      // Like a real interval, keep to the original schedule and drop any missed ticks.
      timer.due += timer.period * (1 + Math.max(0, Math.floor((now() - timer.due) / timer.period)))
      arm(id, timer)
    }
    timer.run()
  }

  for (const name of ['setTimeout', 'setInterval']) {
    overrideMethod(realm, name, (original, args) => {
      const [callback, delay, ...rest] = args
      if (typeof callback !== 'function') return original(...args)
      const ms = Math.max(0, delay | 0)
      const id: number = setRealTimer(() => fire(id), ms)
      const period = name === 'setInterval' ? Math.max(ms, SHORTEST_PERIOD_MS) : undefined
      timers.set(id, { run: () => callback.apply(realm, rest), due: now() + ms, period, handle: id })
      return id
    })
  }
  for (const name of ['clearTimeout', 'clearInterval']) {
    overrideMethod(realm, name, (original, [given]) => {
      const id = Number(given)
      original(timers.get(id)?.handle ?? given)
      timers.delete(id)
    })
  }

  /**
   * Fires a timer in its own task, so that its promises settle before the next timer,
   * and an error is reported as uncaught.
   */
  function fireInTask(id: number, due: number): Promise<void> {
    return new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel()
      port1.onmessage = ({ data: isOver }) => {
        if (isOver) resolve(port1.close())
        else if (timers.get(id)?.due === due) fire(id)
      }
      port2.postMessage(false)
      port2.postMessage(true)
    })
  }

  function earliest(): [number, Timer] | undefined {
    let first: [number, Timer] | undefined
    for (const entry of timers) if (!first || entry[1].due < first[1].due) first = entry
    return first
  }

  async function skip(ms: number): Promise<void> {
    const goal = skipped + ms
    const workUntil = realNow() + Math.min(MOST_WORK_MS, ms)
    for (let next = earliest(); next && realNow() < workUntil; next = earliest()) {
      const [id, { due }] = next
      if (due > realNow() + goal) break
      skipped += Math.max(0, due - now())
      await fireInTask(id, due)
    }
    skipped = goal
    for (const [id, timer] of [...timers].sort(([, a], [, b]) => a.due - b.due)) arm(id, timer)
  }

  return { skipped: () => skipped, skip }
}

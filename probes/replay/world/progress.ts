/** Tracks how far the replay has got. Each page passes that to the next in a cookie, which is hidden from the app. */
import type { Load, StoredScript } from '../../core/replay/world.ts'
import { defineValue, overrideGetter, realm } from './override.ts'

export interface Arrival {
  /** The phone's load that matches this one. Undefined in a frame, and for a load that the phone did not make. */
  load: Load | undefined
  /** How far the page's clock is ahead of this computer's. */
  aheadMs: number
  keepClock(aheadMs: number): void
}

/** The script that runs before the probe stores the `Arrival` under this key, for the script that runs after the probe. */
const ARRIVAL = Symbol.for('tapline.replay.arrival')

export function arrivalSoFar(): Arrival | undefined {
  return realm[ARRIVAL]
}

export function arrive({ loads, cookie }: StoredScript): Arrival | undefined {
  const setCookie = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie')?.set?.bind(document)
  const getCookie = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie')?.get?.bind(document)
  const read = (): number[] =>
    new RegExp(`${cookie}=(-?\\d+)_(-?\\d+)`).exec(getCookie?.())?.slice(1).map(Number) ?? []
  const [last, aheadBefore = 0] = read()
  if (last === undefined) return undefined
  overrideGetter(Document.prototype, 'cookie', (jar: string) =>
    jar
      .split('; ')
      .filter((pair) => !pair.startsWith(cookie))
      .join('; '),
  )

  const isTop = window === top
  const index = isTop ? indexAfter(last, loads) : -1
  const load = loads[index]
  const aheadOnPhone = load?.now === undefined ? aheadBefore : load.now - Date.now()
  // A replay that is slower than the phone must not turn its clock back.
  const aheadMs = last < 0 ? aheadOnPhone : Math.max(aheadBefore, aheadOnPhone)
  function keepClock(ms: number): void {
    if (isTop) setCookie?.(`${cookie}=${Math.max(index, read()[0] ?? -1)}_${Math.round(ms)};Path=/`)
  }
  keepClock(aheadMs)
  const arrival = { load, aheadMs, keepClock }
  defineValue(window, ARRIVAL, arrival)
  return arrival
}

/**
 * Finds the next recorded load that matches this page. The current code may load extra pages or skip some,
 * and the phone may have gone Back without a load.
 */
function indexAfter(last: number, loads: Load[]): number {
  if (last < 0) return 0
  const [entry] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[]
  const isReturn = entry?.type === 'back_forward'
  return loads.findIndex(
    (load, index) => index > last && load.path === location.pathname && (load.isReturn || !isReturn),
  )
}

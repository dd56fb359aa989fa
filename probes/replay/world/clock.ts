/** Makes every source of the time return the phone's time. */
import {
  defineValue,
  overrideConstructor,
  overrideGetter,
  overrideMethod,
  overrideSetter,
  realm,
} from './override.ts'
import { takeOverTimers } from './timers.ts'

/** The kit calls it for `pace.skip`. */
const SKIP = Symbol.for('tapline.replay.skip')

/** Returns a function that gives the current offset of the page's clock from this computer's. */
export function restoreClock(aheadAtStart: number, onSkip?: (aheadMs: number) => void): () => number {
  const realNow = Date.now
  const { skip, skipped } = takeOverTimers()
  const ahead = (): number => aheadAtStart + skipped()
  const now = (): number => Math.floor(realNow() + ahead())

  defineValue(realm, SKIP, (ms: number) => {
    // Save the new offset first, since a timer may navigate away from the page.
    onSkip?.(ahead() + ms)
    return skip(ms)
  })
  restoreDates(now)
  restoreElapsedTime(aheadAtStart, skipped)
  shiftCookieExpiry(now)
  const { setTimeout, AbortController } = globalThis
  overrideMethod(AbortSignal, 'timeout', (_original, [ms]) => {
    const controller = new AbortController()
    setTimeout(() => controller.abort(new DOMException('signal timed out', 'TimeoutError')), ms)
    return controller.signal
  })
  return ahead
}

function restoreDates(now: () => number): void {
  overrideMethod(Date, 'now', now)
  overrideConstructor(
    realm,
    'Date',
    (args) => (args.length > 0 ? args : [now()]),
    (Native) => new Native(now()).toString(),
  )
  const { prototype } = Intl.DateTimeFormat
  overrideGetter(
    prototype,
    'format',
    (format) =>
      (date: unknown = now()) =>
        format(date),
  )
  overrideMethod(prototype, 'formatToParts', (original, [date = now()]) => original(date))

  const { Temporal } = realm
  if (!Temporal) return
  const instant = () => Temporal.Instant.fromEpochMilliseconds(now())
  const zoned = (zone = Temporal.Now.timeZoneId()) => instant().toZonedDateTimeISO(zone)
  overrideMethod(Temporal.Now, 'instant', instant)
  overrideMethod(Temporal.Now, 'zonedDateTimeISO', (_original, [zone]) => zoned(zone))
  for (const part of ['DateTime', 'Date', 'Time'])
    overrideMethod(Temporal.Now, `plain${part}ISO`, (_original, [zone]) => zoned(zone)[`toPlain${part}`]())
}

function restoreElapsedTime(aheadAtStart: number, skipped: () => number): void {
  const real = performance
  const bound = new WeakMap<object, unknown>()
  const own = { now: () => real.now() + skipped(), timeOrigin: real.timeOrigin + aheadAtStart }
  // Tapline's probe holds the real `performance`, so the app gets a Proxy in its place.
  const shifted = new Proxy(real, {
    get(_real, name) {
      if (name === 'now' || name === 'timeOrigin') return own[name]
      const value = Reflect.get(real, name)
      if (typeof value !== 'function' || name === 'constructor') return value
      if (!bound.has(value)) bound.set(value, value.bind(real))
      return bound.get(value)
    },
    set: (_real, name, value) => Reflect.set(name === 'now' ? own : real, name, value),
  })
  defineValue(realm, 'performance', shifted)

  // Shift event times too, because Vue ignores an event that seems older than its listener.
  overrideGetter(Event.prototype, 'timeStamp', (time) => time + skipped())
  overrideMethod(realm, 'requestAnimationFrame', (original, [callback]) =>
    original(typeof callback === 'function' ? (time: number) => callback(time + skipped()) : callback),
  )
}

/**
 * Converts `Expires` to `Max-Age`.
 * The browser checks `Expires` against the real clock, on which that date may be long past.
 */
function shiftCookieExpiry(now: () => number): void {
  const { parse } = Date
  overrideSetter(realm.Document?.prototype, 'cookie', (set, cookie) => {
    const expires = parse(/;\s*expires=([^;]*)/i.exec(cookie)?.[1] ?? '')
    const isShifted = !Number.isNaN(expires) && !/;\s*max-age=/i.test(cookie)
    set(isShifted ? `${cookie};Max-Age=${Math.ceil((expires - now()) / 1000)}` : cookie)
  })
}

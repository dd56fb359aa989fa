/**
 * Handles counters that tick by themselves, such as "Resend in 42 s". A replay misses some of their values
 * when it skips idle time, and runs for a little longer than the phone did.
 */
import type { ScreenItem } from '../../../probes/core/screen-wire.ts'
import { itemText } from '../screen.ts'
import type { Observed } from './observed.ts'

interface Reading {
  item: ScreenItem
  value: number
  at: number
}

interface Beat {
  /** How much the value changes with each tick, and the time between ticks. */
  step: number
  gapMs: number
}

const SHORTEST_GAP_MS = 400
const UNEVENNESS = 0.3
const GAPS_IN_A_BEAT = 3
const MOST_TICKS_AHEAD = 5

const shapeOf = (text: string): string => text.replace(/\d+/g, '#')

/** Reads the numbers in a text as one base-60 value, so that "1:05" is 65. */
function numberIn(text: string): number {
  return (text.match(/\d+/g) ?? []).reduce((sum, part) => sum * 60 + Number(part), 0)
}

/** Returns both runs. Where a counter ticked alike in both, each of its values is replaced by the phone's last value. */
export function withTickersAlike(phone: Observed, replay: Observed): [Observed, Observed] {
  const inReplay = readingsIn(replay)
  const tickers = new Map<string, { low: number; high: number; last: ScreenItem }>()
  for (const [shape, readings] of readingsIn(phone)) {
    const beat = beatOf(readings.slice(-GAPS_IN_A_BEAT - 1), phone.stepTimes)
    const again = inReplay.get(shape) ?? []
    const [first, last, lastAgain] = [readings[0], readings.at(-1), again.at(-1)]
    if (!beat || !first || !last || !lastAgain || again.length < 2) continue
    const ticksAhead = (lastAgain.value - last.value) / beat.step
    const isRunning = phone.until - last.at < beat.gapMs * (1 + UNEVENNESS)
    const isClose = isRunning ? ticksAhead >= -1 && ticksAhead <= MOST_TICKS_AHEAD : ticksAhead === 0
    if (!isClose) continue
    const ends = [first.value, last.value, lastAgain.value]
    tickers.set(shape, { low: Math.min(...ends), high: Math.max(...ends), last: last.item })
  }
  function steadied(item: ScreenItem): ScreenItem {
    const text = itemText(item)
    const ticker = tickers.get(shapeOf(text))
    return ticker && numberIn(text) >= ticker.low && numberIn(text) <= ticker.high ? ticker.last : item
  }
  const steady = (run: Observed): Observed => ({
    ...run,
    screens: run.screens.map(({ items, since }) => ({ items: items.map(steadied), since })),
  })
  return tickers.size > 0 ? [steady(phone), steady(replay)] : [phone, replay]
}

/** The successive values of each text that has numbers, keyed by shape. A shape that is on screen twice is left out. */
function readingsIn({ screens }: Observed): Map<string, Reading[]> {
  const readings = new Map<string, Reading[]>()
  const ambiguous = new Set<string>()
  for (const { items, since } of screens) {
    const shapes = new Set<string>()
    for (const item of items.filter(([, text]) => /\d/.test(text))) {
      const [shape, value] = [shapeOf(itemText(item)), numberIn(itemText(item))]
      if (shapes.has(shape)) ambiguous.add(shape)
      shapes.add(shape)
      const earlier = readings.get(shape) ?? []
      if (earlier.at(-1)?.value !== value) earlier.push({ item, value, at: since })
      readings.set(shape, earlier)
    }
  }
  for (const shape of ambiguous) readings.delete(shape)
  return readings
}

/** Returns undefined if the readings were unevenly spaced, or if each of them followed one of the person's steps. */
function beatOf(readings: Reading[], stepTimes: number[]): Beat | undefined {
  const changes = readings.slice(1).map(({ value, at }, index) => {
    const before = readings[index] as Reading
    const isPrompted = stepTimes.some((time) => time > before.at && time <= at)
    return { step: value - before.value, gapMs: at - before.at, isPrompted }
  })
  const beat = changes.at(-1)
  if (!beat?.step || beat.gapMs < SHORTEST_GAP_MS || changes.length < GAPS_IN_A_BEAT) return undefined
  const isEven = changes.every(
    ({ step, gapMs }) => step === beat.step && Math.abs(gapMs - beat.gapMs) <= beat.gapMs * UNEVENNESS,
  )
  return isEven && changes.some(({ isPrompted }) => !isPrompted) ? beat : undefined
}

import { compact, duration, words } from '../../plain.ts'
import { elementText, movementText } from '../base/gestures.ts'
import { type BodyIn, defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const ELEMENT_FIELDS = { selector: is.optional(is.string), label: is.optional(is.string) }

const schema = withAnyName(
  is.object({
    /** What was tapped, for `paint`, or what moved furthest, for `shift`. */
    ...ELEMENT_FIELDS,
    /** For a `stall`: what was touched just before it, and whether the page was still loading. */
    after: is.optional(is.object(ELEMENT_FIELDS)),
    loading: is.optional(is.boolean),
    /** The next two fields are for a `shift`. */
    score: is.optional(is.number),
    by: is.optional(is.array(is.number)),
    /** The remaining fields are for `loaded`, and count from the start of the navigation. */
    firstByteMs: is.optional(is.number),
    firstPaintMs: is.optional(is.number),
    domReadyMs: is.optional(is.number),
    loadedMs: is.optional(is.number),
  }),
)
type PerfLine = BodyIn<typeof schema> & { ms?: number }

/** A person notices a stall sooner when they are waiting for a tap to show. */
const FREEZE_AFTER_TAP_MS = 500
const FREEZE_MS = 1000
/** The Web Vitals thresholds: "poor" for a paint or a load, and "needs improvement" for a shift. */
const SLOW_PAINT_MS = 500
const SLOW_LOAD_MS = 4000
const LARGE_SHIFT = 0.1

function isFreeze({ name, data, ms = 0 }: PerfLine): boolean {
  return name === 'stall' && ms >= (data.after ? FREEZE_AFTER_TAP_MS : FREEZE_MS)
}

export function isOrdinary(line: PerfLine): boolean {
  const { name, data, ms = 0 } = line
  if (name === 'stall') return !isFreeze(line)
  if (name === 'paint') return ms < SLOW_PAINT_MS
  if (name === 'shift') return (data.score ?? 0) < LARGE_SHIFT
  return name === 'loaded' && (data.loadedMs ?? 0) < SLOW_LOAD_MS
}

function loadText({ firstByteMs, firstPaintMs, domReadyMs, loadedMs = 0 }: PerfLine['data']): string {
  const stages = Object.entries({
    'first byte': firstByteMs,
    'first paint': firstPaintMs,
    'DOM ready': domReadyMs,
  })
  const known = stages.flatMap(([stage, ms]) => (ms === undefined ? [] : `${stage} ${duration(ms)}`))
  return `loaded in ${duration(loadedMs)} (${known.join(', ')})`
}

function text(line: PerfLine): string {
  const { name, data, ms = 0 } = line
  if (name === 'paint') return `next paint ${duration(ms)} after the tap on ${elementText(data)}`
  if (name === 'loaded') return loadText(data)
  if (name === 'shift')
    return `layout shift ${data.score}: ${data.selector} moved ${movementText(data.by ?? [])}`
  if (name !== 'stall') return words(name, compact(data))
  return words(
    `${isFreeze(line) ? 'freeze' : 'stall'}: the page was blocked for ${duration(ms)}`,
    data.loading && 'while loading',
    data.after && `after a touch on ${elementText(data.after)}`,
  )
}

export const perf = defineKind({
  schema,
  isEvidence: true,
  text,
  rank(line) {
    if (isFreeze(line)) return { group: 'freeze', subject: line.data.after?.selector ?? '' }
    return isOrdinary(line) ? 'chatter' : 'context'
  },
  isRoutine: isOrdinary,
  identity: text,
  step(line) {
    const { name, data } = line
    if (name === 'shift' && !isOrdinary(line)) return { what: `layout shift of ${data.selector}` }
    return undefined
  },
  timing({ name, data, ms = 0 }) {
    if (name === 'stall') return { what: 'longest stall', ms, isZeroIfAbsent: true }
    if (name === 'paint') return { what: `tap to paint on ${data.selector}`, ms }
    return name === 'loaded' ? { what: 'page load', ms: data.loadedMs ?? 0 } : undefined
  },
  diffOrder: 2,
  tone: (line) => (isOrdinary(line) ? undefined : 'warning'),
})

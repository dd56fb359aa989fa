import { clip, compact, words } from '../../plain.ts'
import { directionOf, elementText, GESTURE_FIELDS, gestureText, movementText } from '../base/gestures.ts'
import { fieldsOf } from '../base/json.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const numbers = is.array(is.number)
const fields = is.object({
  ...GESTURE_FIELDS,
  pointer: is.optional(is.string),
  fingers: is.optional(is.number),
  /** In a mini program, the method that handled the event. */
  handler: is.optional(is.string),
  /** In a mini program, the element's `data-` attributes. */
  dataset: is.anyJson,
  /** For a click, whether its target is the element that was pressed. Set only if the selectors would mislead. */
  sameElement: is.optional(is.boolean),
  /** For `prevented`, the type of the event that was prevented. */
  event: is.optional(is.string),
  /** The next two fields are for `covered`, whose label is that of the covered control. */
  control: is.optional(is.string),
  why: is.optional(is.string),
  /** The remaining fields are for swipes. docs/gestures.md describes them. */
  dx: is.optional(is.number),
  dy: is.optional(is.number),
  points: is.optional(is.array(numbers)),
  scrolled: is.optional(is.object({ selector: is.string, by: numbers })),
  moved: is.optional(numbers),
  stoppedBy: is.optional(is.object({ selector: is.string, rule: is.string })),
  preventedOn: is.optional(is.string),
  ignoredOn: is.optional(is.string),
})
type Touch = is.TypeOf<typeof fields>

/** A tap fires five events, and only the two that apps act on are worth showing. */
const ROUTINE_NAMES = new Set(['pointerdown', 'pointerup', 'touchstart'])
const EFFECT_KINDS = new Set(['probe', 'error', 'network', 'api'])
export const EFFECT_FOLLOWS_MS = 20
/** Two long selectors must leave room for the cause. */
const SELECTOR_BYTES = 60

const short = (selector = ''): string => clip(selector, SELECTOR_BYTES)

function outcomeOf({ scrolled, moved }: Touch): string {
  if (scrolled) return `scrolled ${short(scrolled.selector)} ${movementText(scrolled.by)}`
  return moved ? `nothing scrolled, but it moved ${movementText(moved)}` : 'nothing scrolled'
}

function causeOf({ preventedOn, ignoredOn, stoppedBy }: Touch): string | undefined {
  if (preventedOn) return `${preventedOn} was prevented`
  if (stoppedBy?.rule === 'end') return `${short(stoppedBy.selector)} is at its end`
  if (stoppedBy) return `${short(stoppedBy.selector)} has ${stoppedBy.rule}`
  return ignoredOn && `preventDefault on ${ignoredOn} was ignored, as its listener is passive`
}

function swipeText(data: Touch): string {
  const { dx, dy = 0, pointer, fingers, selector, label } = data
  const cause = causeOf(data)
  const gesture = words(
    pointer === 'mouse' ? 'drag' : 'swipe',
    dx !== undefined && movementText([dx, dy]),
    fingers && `with ${fingers} fingers`,
    `on ${elementText({ selector: short(selector), label: label && clip(label, 20) })}`,
  )
  return `${gesture}: ${outcomeOf(data)}${cause ? `; ${cause}` : ''}`
}

export function coverText({ selector, why, control, label }: Touch): string {
  return `${short(selector)}, which is invisible (${why}) and covers ${elementText({ selector: short(control), label })}`
}

function isBlockedSwipe({ scrolled, moved, preventedOn, stoppedBy }: Touch): boolean {
  return !scrolled && !moved && (!!preventedOn || (!!stoppedBy && stoppedBy.rule !== 'end'))
}

export const touch = defineKind({
  schema: withAnyName(fields),
  isEvidence: true,
  text({ name, data }) {
    if (name === 'swipe') return swipeText(data)
    if (name === 'covered') return `tap on ${coverText(data)}`
    if (name === 'prevented') return `preventDefault on ${data.event}`
    const hasDataset = Object.keys(fieldsOf(data.dataset)).length > 0
    const details = words(
      !!data.fingers && `${data.fingers} fingers`,
      hasDataset && compact(data.dataset, 120),
    )
    return gestureText(name, data, details)
  },
  rank({ name, data }) {
    const isFinding = name === 'covered' || (name === 'swipe' && isBlockedSwipe(data))
    return isFinding ? { group: 'gesture', subject: `${name} ${causeOf(data) ?? data.selector}` } : 'context'
  },
  isRoutine({ name, data, at }, next) {
    const hadEffect = !!next && EFFECT_KINDS.has(next.kind) && next.at - at <= EFFECT_FOLLOWS_MS
    // A press that nothing follows may be what froze the page.
    return ROUTINE_NAMES.has(name) && !!next && !data.prevented && !hadEffect
  },
  step({ name, data }) {
    if (name === 'covered') return { what: `tap on ${data.selector}, covering ${data.control}` }
    if (name === 'click' || name === 'touchend' || name === 'tap') return { what: `${name} ${data.selector}` }
    if (name !== 'swipe') return undefined
    // No two swipes have the same start or length, so only the direction and the effect are compared.
    const { dx, dy = 0, scrolled, moved } = data
    const effect = scrolled
      ? `scrolled ${scrolled.selector}`
      : words('nothing scrolled', moved && 'but it moved')
    return { what: words('swipe', dx !== undefined && directionOf([dx, dy])), value: effect }
  },
  diffOrder: 6,
  tone: ({ name, data }) =>
    name === 'covered' || (name === 'swipe' && isBlockedSwipe(data)) ? 'warning' : undefined,
})

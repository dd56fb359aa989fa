/** Scrolls, the keyboard, turning the phone, leaving the browser and losing the network. */
import type { Step } from '../../../../probes/core/replay/steps.ts'
import * as is from '../../base/schema.ts'
import { endOf, isWithin, notesOf, pixels, type Reading, SIGNS, targetOf } from './record.ts'

/** A scroll that begins this soon after a tap, a response or a navigation is assumed to be the app's doing. */
const REACTION_MS = 600
/** An ordinary `scroll` line comes up to this long after the scroll began. */
const THROTTLE_MS = 400
const MOMENTUM_MS = 4000
const LONGEST_GLIDE_MS = 10_000
const SAME_CHANGE_MS = 500
const SCROLLED = is.object({
  target: is.optional(SIGNS),
  x: pixels,
  y: pixels,
  tookMs: is.number,
  byWheel: is.optional(is.boolean),
})

/** Where each of the person's scrolls ended. Scrolls that the app made are not replayed, as a fix may change them. */
export function scrollSteps(reading: Reading, done: Step[]): Step[] {
  const { lines } = reading.source
  const noted = notesOf(reading, 'scrolled', SCROLLED)
  const notedPages = new Set(noted.map(({ stream }) => stream))
  const ordinary = lines.flatMap((line) => {
    if (line.kind !== 'input' || line.name !== 'scroll' || notedPages.has(line.stream)) return []
    const { selector, x, y } = line.data
    const data: unknown = {
      target: selector === 'html' ? undefined : { selector },
      x,
      y,
      tookMs: THROTTLE_MS,
    }
    return SCROLLED(data) ? { at: line.at, stream: line.stream, data } : []
  })
  const reactions = lines.flatMap(({ kind, at, ms = 0 }) =>
    kind === 'navigation' || kind === 'network' ? at + ms : [],
  )

  return [...noted, ...ordinary].flatMap(({ at, stream, data }): Step | [] => {
    const began = at - data.tookMs
    const last = done.findLast((step) => step.at <= (notedPages.has(stream) ? began : at))
    const isSwiped = last?.do === 'swipe' && last.scrolls && began - endOf(last) < MOMENTUM_MS
    const isApps =
      (last && began - endOf(last) < REACTION_MS) ||
      reactions.some((time) => isWithin(time, began - REACTION_MS, began))
    if (isApps && !isSwiped && !data.byWheel) return []
    const signs = data.target ?? (reading.frames.has(stream) ? { selector: 'html' } : undefined)
    // A scroll container's text changes with its contents, so it cannot identify the container.
    const target = signs ? { ...targetOf(reading, stream, signs), name: undefined, row: undefined } : null
    const step: Step = { do: 'scroll', at, target, to: [data.x, data.y] }
    const glidesFrom = Math.max(began, last ? endOf(last) : reading.source.startedAt, at - LONGEST_GLIDE_MS)
    const glideMs = Math.round(at - glidesFrom)
    return notedPages.has(stream) && glideMs > 0 ? { ...step, at: glidesFrom, glideMs } : step
  })
}

export function deviceSteps(reading: Reading): Step[] {
  const lines = reading.source.lines
    .filter((line) => line.kind === 'lifecycle')
    .filter(({ stream }) => !reading.frames.has(stream))
  const resizes = notesOf(reading, 'resized', is.object({ height: is.number }))
  const hidings = lines.filter(({ name }) => name === 'pagehide')
  const widths = new Map<string | undefined, number>()
  const steps: Step[] = []
  let isAway = false

  for (const { name, at, stream, data } of lines) {
    const isLeavingPage = hidings.some(
      (one) => one.stream === stream && Math.abs(one.at - at) < SAME_CHANGE_MS,
    )
    if (name === 'offline') steps.push({ do: 'goOffline', at })
    if (name === 'online') steps.push({ do: 'goOnline', at })
    if ((name === 'hidden' && !isLeavingPage) || (name === 'visible' && isAway)) {
      isAway = name === 'hidden'
      steps.push({ do: isAway ? 'leave' : 'comeBack', at })
    }
    const { width, height, keyboard } = data ?? {}
    if (!isSide(width) || !isSide(height)) continue
    const hasWidened = Math.abs(width - (widths.get(stream) ?? width)) > 50
    widths.set(stream, width)
    if (
      name === 'orientation' ||
      (hasWidened && resizes.some((one) => Math.abs(one.at - at) < SAME_CHANGE_MS))
    )
      steps.push({ do: 'resize', at, size: { width, height } })
    else if (keyboard) {
      const shrinksPage = resizes.some(
        (one) => Math.abs(one.at - at) < SAME_CHANGE_MS && Math.abs(one.data.height - height) <= 2,
      )
      steps.push({ do: 'showKeyboard', at, heightLeft: height, shrinksPage: shrinksPage || undefined })
    } else if (name === 'keyboard') steps.push({ do: 'hideKeyboard', at })
  }
  return steps
}

function isSide(length: unknown): length is number {
  return Number.isInteger(length) && isWithin(length as number, 50, 10_000)
}

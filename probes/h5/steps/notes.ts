import type { Kernel } from '../../core/kernel.ts'
import type { Target } from '../../core/replay/steps.ts'
import { definedIn } from '../../web/defined-in.ts'
import { selectorOf } from '../dom/elements.ts'
import { nameOf, roleOf, rowOf, shownText, testIdOf } from '../dom/signs.ts'
import { BLOCKED, isWithinMarked, STARRED } from '../screen/private.ts'

const UNREAD = `${BLOCKED},${STARRED}`
const MAX_COMPARED = 500
const MAX_MASKED_LENGTH = 2000

/** Adds a `replay` line to the deep record. `fields` must already be masked. */
export function note({ deep }: Kernel, name: string, fields: object = {}, t?: number): void {
  const data = definedIn(fields)
  deep.add({ kind: 'replay', name, t, data: () => data, bytes: 400 })
}

export function isBlocked(element: Element): boolean {
  return isWithinMarked(element, BLOCKED)
}

export function signsOf({ masker }: Kernel, element: Element): Target {
  const unlessSecret = (text: string | undefined): string | undefined =>
    text && masker.text(text) === text ? text : undefined
  // Check for secrets before the text is shortened, since the first half of a secret is not recognised.
  const textOf = (part: Element): string =>
    isWithinMarked(part, UNREAD) || part.querySelector(UNREAD)
      ? ''
      : unlessSecret(shownText(part).slice(0, MAX_MASKED_LENGTH)) || ''
  const { left, top, width, height } = element.getBoundingClientRect()
  return {
    role: unlessSecret(roleOf(element)),
    name: unlessSecret(nameOf(element, textOf)),
    testId: unlessSecret(testIdOf(element)),
    selector: masker.text(selectorOf(element)),
    row: hasNamesake(element) ? unlessSecret(rowOf(element, textOf)) : undefined,
    box: [Math.round(left), Math.round(top), Math.round(width), Math.round(height)],
  }
}

function hasNamesake(element: Element): boolean {
  const text = element.textContent
  const pageText = element.ownerDocument.body?.textContent || ''
  if (text && pageText.indexOf(text) === pageText.lastIndexOf(text)) return false
  const others = element.ownerDocument.getElementsByTagName(element.localName)
  if (others.length > MAX_COMPARED) return true
  const name = nameOf(element)
  return Array.from(others).some(
    (other) =>
      // A wrapper has the same text as the element inside it, so ancestors and descendants do not count.
      other.textContent === text &&
      !other.contains(element) &&
      !element.contains(other) &&
      nameOf(other) === name,
  )
}

import type { Kernel } from '../../core/kernel.ts'
import { INDICATOR_TAG } from '../dom/elements.ts'
import { parentOf } from '../dom/rendered-tree.ts'
import { secretFieldOf } from '../dom/secret-fields.ts'

/** Only the size of these elements is recorded. The last three selectors are rrweb's and Sentry's marks. */
export const BLOCKED = `${INDICATOR_TAG},[data-tapline-private],.rr-block,.sentry-block,[data-sentry-block]`
/** What is typed into these is not recorded. */
const IGNORED = ['.rr-ignore', '.sentry-ignore', '[data-sentry-ignore]']
const IGNORED_EDITORS = IGNORED.map((mark) => `${mark}[contenteditable],${mark} [contenteditable]`)
/** The text of these elements is recorded as stars. */
export const STARRED = `.rr-mask,.sentry-mask,[data-sentry-mask],${IGNORED_EDITORS}`

/** The length is fixed, so it does not reveal the secret's length. */
const BLANK = '••••'

/** A field stays secret after "show password" has changed its type. */
const secretFields = new WeakSet<Element>()
/** Fields and editors that still hold something that was typed during a pause. */
const typedInPause = new WeakSet<Element>()

/** The node's parent as it is rendered, across slots, shadow roots and frames. */
export function holderOf(node: Node): Node | null | undefined {
  if (node.nodeType === Node.DOCUMENT_NODE)
    return node === document ? null : (node as Document).defaultView?.frameElement
  return parentOf(node)
}

/** Like `closest`, but also searches outside shadow roots and frames. */
export function isWithinMarked(start: Node, marks: string): boolean {
  for (let node: Node | null | undefined = start; node; node = holderOf(node))
    if ((node as Element).matches?.(marks)) return true
  return false
}

/** Whether the element itself causes its text to be recorded as stars. Its ancestors are not checked. */
export function isStarred(element: Element): boolean {
  return element.matches(STARRED) || (typedInPause.has(element) && (element as HTMLElement).isContentEditable)
}

export function keepSecret(field: Element): void {
  secretFields.add(field)
}

/** Finds the fields that are typed in during a pause. Call the result before and after each edit. */
export function trackTypingInPauses(kernel: Kernel): (field: Element) => void {
  /** The edits since the last view. The first view may say that they were made during a pause. */
  const editedAt = new Map<Element, number>()
  kernel.onView(() => {
    if (kernel.isPaused())
      for (const [field, t] of editedAt) if (kernel.wasPausedAt(t)) typedInPause.add(field)
    editedAt.clear()
  })
  return (field) => {
    editedAt.set(field, kernel.clock.now())
    if (kernel.deep.isRecording()) holdsTextFromPause(field)
    else typedInPause.add(field)
  }
}

/** Text that was typed during a pause stays hidden until the person or the app has emptied the field. */
export function holdsTextFromPause(field: Element): boolean {
  if (typedInPause.has(field) && isEmpty(field as HTMLInputElement)) typedInPause.delete(field)
  return typedInPause.has(field)
}

/** A number field has no `value` while its text is not a number. */
function isEmpty(field: HTMLInputElement): boolean {
  return !(field.value ?? field.textContent) && !field.validity?.badInput
}

export function valueShownIn(field: Element, value: string): string {
  if (secretFieldOf(field)) keepSecret(field)
  const isHidden =
    secretFields.has(field) ||
    holdsTextFromPause(field) ||
    isWithinMarked(field, `${BLOCKED},${STARRED},${IGNORED}`)
  return value && isHidden ? BLANK : value
}

export function starred(text: string): string {
  return text.replace(/[^\s•]/g, '*')
}

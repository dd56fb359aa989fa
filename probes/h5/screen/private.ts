import { INDICATOR_TAG } from '../dom/elements.ts'
import { secretFieldOf } from '../dom/secret-fields.ts'

/** Nothing of these is recorded but their size. The last are the marks of rrweb and of Sentry. */
export const BLOCKED = `${INDICATOR_TAG},[data-tapline-private],.rr-block,.sentry-block,[data-sentry-block]`
/** Their text is recorded as stars. */
export const STARRED = '.rr-mask,.sentry-mask,[data-sentry-mask]'
/** What is typed into these is not recorded. */
const IGNORED = '.rr-ignore,.sentry-ignore,[data-sentry-ignore]'

/** Of one length, whatever the secret's. */
const BLANK = '••••'

/** A field stays secret after "show password" has changed its type. */
const secretFields = new WeakSet<Element>()

/** Unlike `closest`, it looks out of shadow roots. */
export function isWithinMarked(node: Node, marks: string): boolean {
  const element = node instanceof Element ? node : node.parentElement
  if (element?.closest(marks)) return true
  const { host } = node.getRootNode() as ShadowRoot
  return host instanceof Element && isWithinMarked(host, marks)
}

export function valueShownIn(field: Element, value: string): string {
  if (secretFieldOf(field)) secretFields.add(field)
  const isHidden = secretFields.has(field) || isWithinMarked(field, `${BLOCKED},${STARRED},${IGNORED}`)
  return value && isHidden ? BLANK : value
}

export function starred(text: string): string {
  return text.replace(/\S/g, '*')
}

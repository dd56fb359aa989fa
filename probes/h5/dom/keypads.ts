import { namesDeleteKey, namesOtherKeypad, secretKindIn, wordsOf } from '../../core/secret-names.ts'
import { DELETE } from '../../core/typed-secrets.ts'

export interface KeypadTap {
  keypad: Element
  /** A digit or `DELETE`. Undefined for a tap between the keys. */
  key: string | undefined
}

/** Keypads are small, and this limit stops a tap from causing a walk over the whole page. */
const MAX_ELEMENTS = 200
const MAX_CONTEXT_DEPTH = 3
const MAX_CONTEXT_TEXT = 400
const KEY_ATTRIBUTES = ['aria-label', 'value', 'alt', 'data-key', 'data-value', 'data-digit']
/** A digit, optionally followed by letters as on a telephone keypad. */
const DIGIT_KEY = /^\s*(\d)[\sA-Z+]{0,12}$/i
/** Keys that a PIN pad never has: arithmetic, a decimal point, or a two-digit number such as 10. */
const OTHER_KEY = /^\s*([=÷.]|\d\d)\s*$/

/**
 * Returns the keypad and key if the tap hit a keypad that may take a secret.
 * `path` runs from the tapped element outwards.
 */
export function secretKeypadTap(path: Element[]): KeypadTap | undefined {
  const depth = path.findIndex((element) => !isSmall(element) || hasEveryDigit(element))
  const keypad = path[depth]
  if (!keypad || !isSmall(keypad) || !mayTakeSecret(keypad)) return undefined
  // An element that holds several digits is a row, not a key.
  const within = path.slice(0, depth).filter((element) => digitsIn(element).size <= 1)
  const digit = within.map(digitOf).find(Boolean)
  if (digit) return { keypad, key: digit }
  if (within.some((element) => namesDeleteKey(wordsOf([...namesOf(element), element.textContent]))))
    return { keypad, key: DELETE }
  const isOtherButton = within.some((element) => element.matches('a,button,input,[role=button]'))
  return isOtherButton ? undefined : { keypad, key: undefined }
}

function isSmall(element: Element): boolean {
  return element.getElementsByTagName('*').length <= MAX_ELEMENTS
}

function partsOf(element: Element): Element[] {
  return Array.from(element.getElementsByTagName('*'))
}

function digitOf(element: Element): string | undefined {
  const digitIn = (text: string | null): string | undefined => (text ? DIGIT_KEY.exec(text)?.[1] : undefined)
  let digit = digitIn(element.textContent)
  if (element.hasAttributes())
    for (const name of KEY_ATTRIBUTES) digit ||= digitIn(element.getAttribute(name))
  return digit
}

function digitsIn(element: Element): Set<string | undefined> {
  return new Set(partsOf(element).map(digitOf).filter(Boolean))
}

function hasEveryDigit(element: Element): boolean {
  // A cheap count rules out most elements before each descendant is examined.
  const inText = new Set(element.textContent?.match(/\d/g)).size
  const labelled = element.querySelectorAll(`[${KEY_ATTRIBUTES.join('],[')}]`).length
  return inText + labelled >= 10 && digitsIn(element).size === 10
}

function namesOf(element: Element): (string | null)[] {
  return ['id', 'class', 'aria-label', 'data-testid', 'data-key'].map((name) => element.getAttribute(name))
}

/** The nearest label or name decides. A keypad with no such clue is assumed to take a PIN. */
function mayTakeSecret(keypad: Element): boolean {
  const hasOtherKeys = partsOf(keypad).some((part) => OTHER_KEY.test(part.textContent || ''))
  let around: Element | null = keypad
  for (let depth = 0; around && depth < MAX_CONTEXT_DEPTH && isSmall(around); depth++) {
    // biome-ignore lint/performance/useDomNodeTextContent: only the words that the person sees count, and no script's
    const { innerText = '' } = around as HTMLElement
    const words = wordsOf([...namesOf(around), innerText.slice(0, MAX_CONTEXT_TEXT)])
    if (secretKindIn(words)) return true
    // Visible text cannot prove a keypad harmless,
    // as "Amount" also appears above a payment's PIN. Only element names can.
    if (namesOtherKeypad(wordsOf(namesOf(around)))) return false
    around = around.parentElement
  }
  return !hasOtherKeys
}

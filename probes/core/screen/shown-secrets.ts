/** Keeps secrets out of the screen's text, where they can appear in fragments that the masker does not recognise. */
import type { Masker } from '../mask.ts'

type TextMasker = Pick<Masker, 'text' | 'isEntering'>
interface Shown {
  element: object
  role: string
  text: string
}

/**
 * Replaces any fragment. It has no fingerprint,
 * because a digit's fingerprint could be matched against a keypad's labels.
 */
export const PIECE = '••••'

const ONLY_DIGITS = /^[\d\s•●*_|-]*\d[\d\s•●*_|-]*$/
const CARD_GROUPS = /\b(?=(\d{4} \d{4} \d{4} \d{4}|\d{4} \d{6} \d{4,5})\b)/g
const MAX_REMEMBERED = 200

/** Masks whole secrets only. It may run long after the text was seen, when fragments can no longer be recognised. */
export function maskShown(masker: TextMasker, text: string): string {
  // The newline stops the masker from treating a lone digit as a fragment of a secret.
  const maskWhole = (whole: string): string => masker.text(`${whole}\n`).replace(/\n$/, '')
  // Joining texts may put another number just before a card number, and the masker would read both as one
  // number. So mask each possible card number separately first.
  const runs: string[] = []
  text.replace(CARD_GROUPS, (_, run: string) => String(runs.push(run)))
  return maskWhole(runs.reduce((masked, run) => masked.replace(run, () => maskWhole(run)), text))
}

/**
 * Returns the start of a text, up to the first secret. The text is masked before it is cut, because a
 * truncated secret would not be recognised.
 */
export function maskedStart(masker: TextMasker, text: string, length: number): string {
  const masked = maskShown(masker, text)
  let same = 0
  while (same < length && masked[same] === text[same]) same++
  return text.slice(0, same) + (same < length ? PIECE : '')
}

/**
 * Returns a function to call with each screen in turn. It blanks any text that appeared while a secret was
 * being entered and may be a fragment of it. Text that was already there, or that only scrolled into view, is kept.
 */
export function createPieceHider(
  masker: TextMasker,
): (screen: Shown[], isScrolled: (sight: Shown) => boolean) => void {
  const harmless = new WeakMap<object, string>()
  const holders = new WeakSet<object>()
  /** Maps a text to its blanked form, in case the app renders the same text again in a new element. */
  const blankedTexts = new Map<string, string>()

  function blanked(text: string): string {
    if (ONLY_DIGITS.test(text) || masker.text(text) !== maskShown(masker, text)) return PIECE
    const isPiece = (word: string): boolean => /^\d$/.test(word) || masker.text(word) !== word
    const words = text.split(' ').map((word) => (isPiece(word) ? PIECE : word))
    return words.filter((word, index) => word !== PIECE || words[index - 1] !== PIECE).join(' ')
  }

  function hidden({ element, text }: Shown, mayBeNew: boolean): string {
    if (holders.has(element)) {
      if (ONLY_DIGITS.test(text)) return PIECE
    } else if (harmless.get(element) === text) return text
    return blankedTexts.get(text) ?? (mayBeNew ? blanked(text) : text)
  }

  return (screen, isScrolled) => {
    const isEntering = masker.isEntering()
    for (const sight of screen) {
      const { element, text } = sight
      // A keypad key that is marked as pressed would reveal the digit.
      if (isEntering && /^\d$/.test(text)) sight.role = sight.role.replace(' (on)', '')
      sight.text = hidden(sight, isEntering && (ONLY_DIGITS.test(text) || !isScrolled(sight)))
      if (sight.text === text) {
        harmless.set(element, text)
        continue
      }
      holders.add(element)
      // Single digits are not remembered. Blanking only that digit's key on a keypad would reveal the digit.
      if (!/^\d$/.test(text)) blankedTexts.set(text, sight.text)
      if (blankedTexts.size > MAX_REMEMBERED) blankedTexts.delete(blankedTexts.keys().next().value as string)
    }
  }
}

import type { Kernel } from './kernel.ts'
import type { SecretKind } from './secret-names.ts'

/** Tells the masker what the person has entered, so that it is hidden wherever the app then logs or sends it. */
export interface TypedSecrets {
  /**
   * `source` is the field, and `value` is its whole content. Fragments of the value are too short to search
   * for, so while `isEntering` is true, a string that is exactly such a fragment is hidden.
   */
  type(source: unknown, kind: SecretKind, value: string, isEntering?: () => boolean): void
  /** A digit, or `DELETE`, on a keypad of the app's own. */
  press(key: string): void
}

export const DELETE = 'delete'
/** Replaces the label of a keypad key, which would reveal what was pressed. */
export const MASKED_KEY = '[masked key]'

/** Anything shorter would be found, and masked, all over ordinary text. */
const SHORTEST: Record<SecretKind, number> = { password: 4, code: 4, cvc: 3, card: 6 }
const MAX_VALUES = 40
const LONE_SURROGATE = /[\ud800-\udfff]/gu
const PIN_LENGTHS = [4, 5, 6, 8]
/** How long an app may take to act on a key. */
const KEY_MS = 2000

export function trackTypedSecrets({ masker, clock }: Pick<Kernel, 'masker' | 'clock'>): TypedSecrets {
  const latest = new Map<unknown, string>()
  /** The typed secrets, oldest first. They are kept after the app clears the field. */
  let values: string[] = []
  let spelled = new Set<string>()
  let isPiece: ((text: string) => boolean) | undefined
  let pressed = ''

  const maskText = masker.text
  // A fragment gets no fingerprint.
  // There are only ten digits, and a keypad's labels would give their fingerprints away.
  masker.text = (text, key) =>
    isPiece?.(text) ? masker.hide(text).replace(/#\w+]/, '#part]') : maskText(text, key)

  function remember(added: string[], outgrown?: string): void {
    values = values.filter((value) => value !== outgrown && added.indexOf(value) < 0).concat(added)
    values = values.slice(-MAX_VALUES)
    const learnt = masker.known.filter((secret) => !spelled.has(secret))
    spelled = new Set(([] as string[]).concat(...values.map(spellingsOf)))
    // Sort the longest first. Otherwise a shorter secret could mask part of a longer one and leave the rest.
    masker.known.splice(
      0,
      Infinity,
      ...learnt.concat(Array.from(spelled)).sort((a, b) => b.length - a.length),
    )
  }

  function hidePieces(value: string, isEntering: () => boolean): void {
    masker.isEntering = isEntering
    // Every digit is hidden, since hiding only the secret's digits would show which they are.
    isPiece = (text) => (/^\d$/.test(text) || (!!text && value.startsWith(text))) && isEntering()
  }

  function justNow(): () => boolean {
    const until = clock.now() + KEY_MS
    return () => clock.now() < until
  }

  return {
    type(source, kind, value, isEntering = justNow()) {
      hidePieces(value, isEntering)
      const before = latest.get(source)
      if (value === before) return
      latest.set(source, value)
      const isGrowing = !!before && value.startsWith(before)
      remember(value.length < SHORTEST[kind] ? [] : [value], isGrowing ? before : undefined)
    },
    press(key) {
      pressed = key === DELETE ? pressed.slice(0, -1) : (pressed + key).slice(-19)
      // There is no telling where one try ends and the next begins, so the PIN may be any suffix of the pressed digits.
      const runs = PIN_LENGTHS.concat(pressed.length).map((length) => pressed.slice(-length))
      remember(runs.filter((run) => run.length >= SHORTEST.code))
      hidePieces(pressed, justNow())
    },
  }
}

function spellingsOf(value: string): string[] {
  const forms = /^[\d -]+$/.test(value) ? [value, ...groupingsOf(value.replace(/\D/g, ''))] : [value]
  const spellings = forms.map((form) => {
    // `encodeURIComponent` throws on a lone surrogate.
    const encoded = encodeURIComponent(form.replace(LONE_SURROGATE, '\ufffd'))
    const formEncoded = encoded.replace(/%20/g, '+').replace(/[!'()~]/g, percentEncode)
    return [form, encoded, formEncoded, JSON.stringify(form).slice(1, -1)]
  })
  return ([] as string[]).concat(...spellings).filter((spelling) => spelling.trim().length >= SHORTEST.cvc)
}

function percentEncode(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase()}`
}

/** The ways in which apps write a number: whole, in groups as on a card, or as a list of a code's digits. */
function groupingsOf(digits: string): string[] {
  const split = (pattern: RegExp, separators: string[]): string[] =>
    separators.map((separator) => (digits.match(pattern) || []).join(separator))
  if (digits.length < SHORTEST.code) return [digits]
  if (digits.length <= 8) return [digits, ...split(/./g, [',', '","', ' ']), ...split(/.{1,3}/g, [' ', '-'])]
  const asAmex = digits.replace(/^(.{4})(.{6})(.{4,5})$/, '$1 $2 $3')
  return [digits, asAmex, ...split(/.{1,4}/g, [' ', '-', '","'])]
}

import { type SecretKind, secretKindOfField } from '../../core/secret-names.ts'

export interface SecretField {
  kind: SecretKind
  /** The field alone, or all the boxes that one secret is split over. */
  boxes: HTMLInputElement[]
}

const NAMING_ATTRIBUTES = ['autocomplete', 'name', 'id', 'placeholder', 'aria-label', 'data-testid']
const MAX_LABEL_LENGTH = 100
const FEWEST_BOXES = 4
const MOST_BOXES = 8
const MAX_BOX_DEPTH = 4

export function secretFieldOf(element: Element): SecretField | undefined {
  if (element.localName !== 'input' || element.matches('[type=checkbox],[type=radio],[type=submit]'))
    return undefined
  const field = element as HTMLInputElement
  const kind = kindOf(field)
  const length = lengthOf(field)
  const boxes = kind || length === 1 || length === 4 ? boxesAround(field, kind) : []
  if (boxes.length > 0) return { kind: kind || (length === 1 ? 'code' : 'card'), boxes }
  return kind && { kind, boxes: [field] }
}

/** The field's maximum length. A number field ignores `maxlength`, so `max="9"` counts as one digit. */
export function lengthOf(field: HTMLInputElement): number {
  return field.max === '9' ? 1 : field.maxLength
}

function kindOf(field: HTMLInputElement): SecretKind | undefined {
  if (field.type === 'password') return 'password'
  const labelIds = (field.getAttribute('aria-labelledby') || '').split(' ')
  const labels = [...Array.from(field.labels || []), ...labelIds.map((id) => document.getElementById(id))]
  const names = [
    ...NAMING_ATTRIBUTES.map((name) => field.getAttribute(name)),
    ...labels.map((label) => label?.textContent?.trim().slice(0, MAX_LABEL_LENGTH)),
  ]
  const isNumeric = field.matches('[inputmode=numeric],[inputmode=tel],[type=tel],[type=number],[pattern]')
  return secretKindOfField(names, isNumeric)
}

/**
 * Finds a row of similar boxes that together hold one secret. Often only the first has a name, so boxes of a
 * fixed length need no name.
 */
function boxesAround(field: HTMLInputElement, kind: SecretKind | undefined): HTMLInputElement[] {
  const maxLength = lengthOf(field)
  const isAlike = (box: HTMLInputElement): boolean =>
    lengthOf(box) === maxLength &&
    (maxLength === 1 || maxLength === 4 || (box.value.length <= 1 && kindOf(box) === kind))
  let row = field.parentElement
  for (let depth = 0; row && depth < MAX_BOX_DEPTH; depth++, row = row.parentElement) {
    const boxes = Array.from(row.querySelectorAll('input')).filter(isAlike)
    if (boxes.length < FEWEST_BOXES) continue
    // Quantity fields in a basket may have `max="9"` too, but there is text between them.
    if (!kind && field.max && /[^\s-]/.test(row.textContent || '')) return []
    return boxes.length <= MOST_BOXES && boxes.indexOf(field) >= 0 ? boxes : []
  }
  return []
}

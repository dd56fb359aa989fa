/** The clues by which an element is found again. The phone and a replay must read them in the same way. */
import { CONTROLS, mayHoldTyping } from './elements.ts'

export const ACTIVE = `${CONTROLS},[role=link],[role=tab],[role=option],[role^=menuitem],[role=checkbox],[role=radio],[role=switch],[role=slider]`
const TEXT_LENGTH = 80

const ROLES: Record<string, string> = {
  a: 'link',
  button: 'button',
  summary: 'button',
  textarea: 'textbox',
  select: 'combobox',
  li: 'listitem',
  img: 'img',
}
const INPUT_ROLES: Record<string, string> = {
  button: 'button',
  submit: 'button',
  reset: 'button',
  checkbox: 'checkbox',
  radio: 'radio',
  range: 'slider',
}
const TEST_IDS = ['data-testid', 'data-test-id', 'data-test', 'data-cy']
const MAX_ROW_DEPTH = 4

export function roleOf(element: Element): string | undefined {
  const { localName, type, isContentEditable } = element as HTMLInputElement
  const given = element.getAttribute('role')
  if (given) return given
  if (localName === 'input') return INPUT_ROLES[type] || 'textbox'
  if (isContentEditable && element.hasAttribute('contenteditable')) return 'textbox'
  return /^h\d$/.test(localName) ? 'heading' : ROLES[localName]
}

export function testIdOf(element: Element): string | undefined {
  return TEST_IDS.map((name) => element.getAttribute(name)).find(Boolean) || undefined
}

/** Returns the element's label or text, but never what was typed. `textOf` returns the text within an element. */
export function nameOf(element: Element, textOf = shownText): string {
  const { labels, value } = element as HTMLInputElement
  const isButton = element.localName === 'input' && roleOf(element) === 'button'
  return tidy(
    element.getAttribute('aria-label') ||
      (isButton ? value : textOf(labels?.[0] || element).trim()) ||
      ['placeholder', 'alt', 'title'].map((name) => element.getAttribute(name)).find(Boolean) ||
      '',
  )
}

/** Returns the text of the nearest ancestor that has more text than the element itself. */
export function rowOf(element: Element, textOf = shownText): string {
  const own = tidy(textOf(element))
  let row = element.parentElement
  for (let depth = 0; row && depth < MAX_ROW_DEPTH; depth++, row = row.parentElement) {
    const text = tidy(textOf(row))
    if (text !== own) return text
  }
  return ''
}

export function shownText(element: Element): string {
  if (mayHoldTyping(element)) return ''
  // Leave out the options of a `<select>` inside a label.
  const list = element.localName === 'label' ? element.querySelector('select') : null
  return (element.textContent || '').replace(list?.textContent || '', '')
}

function tidy(text: string): string {
  return text.replace(/\s+/g, ' ').trim().slice(0, TEXT_LENGTH)
}

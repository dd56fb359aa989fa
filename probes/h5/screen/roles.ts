import { CLOSED_ROOT, showsClosedRoot } from './closed-roots.ts'
import { valueShownIn } from './private.ts'

const ROLES: Record<string, string> = {
  a: 'link',
  button: 'button',
  summary: 'button',
  h1: 'heading',
  h2: 'heading',
  h3: 'heading',
  h4: 'heading',
  h5: 'heading',
  h6: 'heading',
  output: 'status',
}
/** The ARIA roles that say what a piece of text is. Other roles only group elements. */
const TELLING_ROLES = /^(button|link|heading|alert|status|tab|menuitem|option|checkbox|radio|switch)$/
const SPINNING = /spin|load|rotat|skeleton|circular/i

/** The role that an element gives to the text within it. */
export function textRoleOf(element: Element): string | undefined {
  if (isEditor(element)) return 'field'
  const given = element.getAttribute('role') || ''
  const role = TELLING_ROLES.test(given) ? given : ROLES[element.localName]
  return role && withStates(role, element)
}

function isEditor(element: Element): boolean {
  return element.hasAttribute('contenteditable') && (element as HTMLElement).isContentEditable
}

/** Returns the placeholder for an editor, or a part of one, whose typing must not be recorded. */
function blankOfEditor(element: Element): string | undefined {
  const typed = element.textContent || ''
  const shown = valueShownIn(element, typed)
  return shown === typed ? undefined : shown
}

function withStates(role: string, element: Element): string {
  const isOff = element.matches(':disabled,[aria-disabled=true]')
  const isOn = element.matches(':checked,[aria-checked=true],[aria-selected=true],[aria-pressed=true]')
  return `${role}${isOn ? ' (on)' : ''}${isOff ? ' (disabled)' : ''}`
}

/** The role and text of an element that is reported as one item, without its children. Undefined for other elements. */
export function wholeOf(
  element: Element,
  style: CSSStyleDeclaration,
  isInEditor: boolean,
): [role: string, text: string] | undefined {
  const label = element.getAttribute('aria-label') || ''
  const blank = (isInEditor || isEditor(element)) && blankOfEditor(element)
  if (blank) return ['field', blank]
  switch (element.localName) {
    case 'input':
    case 'textarea':
      return fieldOf(element as HTMLInputElement, label)
    case 'select':
      return [
        withStates('list', element),
        valueShownIn(element, (element as HTMLSelectElement).selectedOptions[0]?.label || ''),
      ]
    case 'img':
      return ['image', element.getAttribute('alt') || '']
    case 'canvas':
    case 'video':
    case 'iframe':
      return [element.localName, label]
    default:
      if (isSpinner(element, style)) return ['spinner', label]
      return showsClosedRoot(element, style) ? [CLOSED_ROOT, ''] : undefined
  }
}

function fieldOf(field: HTMLInputElement, label: string): [role: string, text: string] {
  const { type, value, placeholder } = field
  if (/^(button|submit|reset)$/.test(type)) return [withStates('button', field), value]
  if (/^(checkbox|radio)$/.test(type)) return [withStates(type, field), label]
  return value
    ? [withStates('field', field), valueShownIn(field, value)]
    : [withStates('empty field', field), placeholder || label]
}

function isSpinner(element: Element, style: CSSStyleDeclaration): boolean {
  if (element.matches('progress:not([value]),[role=progressbar]:not([aria-valuenow])')) return true
  const classes = element.getAttribute('class') || ''
  const spins = ({ animationName, animationIterationCount }: CSSStyleDeclaration): boolean =>
    animationName !== 'none' &&
    animationIterationCount === 'infinite' &&
    SPINNING.test(`${animationName} ${classes}`) &&
    // A logo may spin forever too.
    !/logo/i.test(`${animationName} ${classes}`)
  const pseudos = SPINNING.test(classes) ? ['::before', '::after'] : []
  return (
    (spins(style) || pseudos.some((pseudo) => spins(getComputedStyle(element, pseudo)))) &&
    !element.textContent?.trim()
  )
}

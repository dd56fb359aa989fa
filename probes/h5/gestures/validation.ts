import type { Kernel, ProbeModule } from '../../core/kernel.ts'
import { definedIn } from '../../web/defined-in.ts'
import { labelOf, selectorOf, targetOf } from '../dom/elements.ts'
import { listen } from '../dom/rewrites.ts'

/** Each way to be invalid, and the attribute that sets the rule. */
const RULES: [keyof ValidityState, string][] = [
  ['valueMissing', 'required'],
  ['badInput', 'type'],
  ['typeMismatch', 'type'],
  ['patternMismatch', 'pattern'],
  ['tooShort', 'minlength'],
  ['tooLong', 'maxlength'],
  ['rangeUnderflow', 'min'],
  ['rangeOverflow', 'max'],
  ['stepMismatch', 'step'],
]

/** Records the field and the rule that stop a form. The browser's message may quote what was typed, so it is left out. */
export const validationModule: ProbeModule = { records: ['input'], start: observeValidation }

function observeValidation(kernel: Kernel): void {
  /** Set while a script asks for a check. */
  let check: { isOnSubmit: boolean } | undefined
  for (const tag of ['form', 'input', 'select', 'textarea']) {
    const prototype = Object.getPrototypeOf(document.createElement(tag))
    for (const method of ['checkValidity', 'reportValidity']) {
      kernel.patch(prototype, method, () => {
        const cause = Reflect.get(window, 'event') as Event | undefined
        check = { isOnSubmit: /^(submit|click)$/.test(cause?.type || '') }
        return () => {
          check = undefined
        }
      })
    }
  }

  listen(kernel, window, 'invalid', (event) => {
    const field = targetOf(event) as HTMLInputElement | undefined
    // Ignore a script's checks while the person types, since they block no submission.
    if (!field?.validity || (check && !check.isOnSubmit)) return
    const fields = {
      selector: selectorOf(field),
      label: labelOf(field.labels?.[0] || field) || undefined,
      rule: ruleBrokenBy(field),
      byScript: !!check || undefined,
      hidden: field.getClientRects().length === 0 || undefined,
    }
    kernel.record('input', 'invalid', definedIn(fields))
  })
}

function ruleBrokenBy(field: HTMLInputElement): string {
  const name = RULES.find(([flaw]) => field.validity[flaw])?.[1]
  if (!name) return 'setCustomValidity'
  if (name === 'required') return name
  // Only `step` has a default.
  return `${name}="${field.getAttribute(name) || '1'}"`
}

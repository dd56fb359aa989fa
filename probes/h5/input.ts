import type { Kernel, ProbeModule } from '../core/kernel.ts'
import { labelOf, selectorOf, targetOf } from './dom/elements.ts'
import { listen } from './dom/rewrites.ts'
import { isSecretField } from './secret-fields.ts'
import { recordWithOutcome } from './touch.ts'

const TYPES = 'focusin focusout beforeinput compositionstart compositionend submit'

/** Records when and how much the person typed, but never the text. */
export const inputModule: ProbeModule = { records: ['input'], start: observeTyping }

function observeTyping(kernel: Kernel): void {
  listen<InputEvent>(kernel, window, TYPES, (event) => {
    const field = targetOf(event)
    if (!field) return
    const isFocus = event.type.startsWith('focus')
    // Focus on a button is not recorded, since the tap already shows it.
    if (isFocus && !field.matches('input,textarea,select,[contenteditable]')) return
    // The times of a password's keystrokes would give away its length.
    if (!isFocus && isSecretField(field)) return
    recordWithOutcome(kernel, 'input', event, {
      selector: selectorOf(field),
      label: event.type !== 'submit' && labelOf(field),
      inputType: event.inputType,
      length: event.data?.length,
      composing: event.isComposing,
    })
  })
}

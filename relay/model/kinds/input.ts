import { plural, words } from '../../plain.ts'
import { elementText, GESTURE_FIELDS, gestureText } from '../base/gestures.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

export const input = defineKind({
  schema: withAnyName(
    is.object({
      ...GESTURE_FIELDS,
      inputType: is.optional(is.string),
      /** How many characters were typed. */
      length: is.optional(is.number),
      composing: is.optional(is.boolean),
      /** The next three fields are set only on `invalid`. */
      rule: is.optional(is.string),
      byScript: is.optional(is.boolean),
      hidden: is.optional(is.boolean),
    }),
  ),
  isEvidence: true,
  text({ name, data }) {
    if (name === 'invalid') {
      return words(
        data.byScript ? 'the app’s check of the form failed:' : 'form stopped by validation:',
        `${elementText(data)} fails ${data.rule}`,
        data.hidden && '(the field is not displayed, so the browser shows no message)',
      )
    }
    const { x, y, inputType, length, composing } = data
    const details = words(
      name === 'scroll' && `to ${x},${y}`,
      inputType,
      length !== undefined && plural(length, 'character'),
      composing && 'composing',
    )
    return gestureText(name, data, details)
  },
  rank: ({ name, data }) =>
    name === 'invalid' ? { group: 'validation', subject: `${data.selector}` } : 'ordinary',
  // A focus event adds nothing when the tap on the field, or the typing in it, is shown.
  isRoutine: ({ name, data }, next, previous) =>
    name.startsWith('focus') &&
    !data.synthetic &&
    (name === 'focusout' || previous?.kind === 'touch' || next?.name === 'beforeinput'),
  step: ({ name, data }) =>
    name === 'invalid' ? { what: `invalid ${data.selector}`, value: data.rule } : undefined,
  tone: ({ name }) => (name === 'invalid' ? 'warning' : undefined),
})

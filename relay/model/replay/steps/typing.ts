import type { Edit, Span, Step, Target } from '../../../../probes/core/replay/steps.ts'
import { secretKindOfField } from '../../../../probes/core/secret-names.ts'
import * as is from '../../base/schema.ts'
import { endOf, fillFlag, isWithin, notesOf, pixels, type Reading, SIGNS, targetOf } from './record.ts'

const KEY =
  /^(?:ControlOrMeta\+)?(?:Shift\+)?(?:Enter|Tab|Escape|Backspace|Delete|Home|End|Page(?:Up|Down)|Arrow(?:Up|Down|Left|Right)| )$/
const SAME_EVENT_MS = 100
const MAX_EDITS = 5000

const IN_FIELD = is.object({ target: SIGNS })
const PRESSED = is.object({ key: is.string, target: is.optional(SIGNS) })
const CHOSEN = is.object({ target: SIGNS, values: is.array(is.string) })
const EDITS = is.object({
  edits: is.array(
    is.object({
      how: is.oneOf(['key', 'text', 'draft', 'commit', 'paste', 'fill']),
      text: is.string,
      ms: pixels,
      select: is.optional(is.array(pixels)),
    }),
  ),
})
const SECRET = is.object({
  target: SIGNS,
  kind: is.optional(is.string),
  isNumeric: is.optional(is.boolean),
  isEmail: is.optional(is.boolean),
  maxLength: is.optional(is.number),
})

/** Steps for typing, for keys such as Enter and Tab, and for choices from a list. */
export function typingSteps(reading: Reading): Step[] {
  const typed = notesOf(reading, 'typed', IN_FIELD).flatMap(({ line, at, stream, data }) => {
    const body: unknown = reading.source.bodyOf(line)
    const edits = EDITS(body) ? (body.edits.slice(0, MAX_EDITS) as Edit[]) : []
    return stepsOfEdits(edits, at, targetOf(reading, stream, data.target))
  })
  const chosen = notesOf(reading, 'chose', CHOSEN).map(
    ({ at, stream, data }): Step => ({
      do: 'choose',
      at,
      target: targetOf(reading, stream, data.target),
      values: data.values,
    }),
  )
  const keys = notesOf(reading, 'key', PRESSED).flatMap(({ at, stream, data: { key, target } }): Step | [] =>
    KEY.test(key) ? { do: 'press', at, key, target: target ? targetOf(reading, stream, target) : null } : [],
  )
  if (notesOf(reading, 'file', is.anything).length > 0)
    reading.caveats.add(
      'The person chose a file, which is not recorded. A script for `tapline browse` can choose one.',
    )
  const recorded = [...withFills(reading, [...typed, ...chosen]), ...secretSteps(reading), ...keys]
  return [...recorded, ...unrecordedSteps(reading, [...typed, ...recorded])]
}

/** Consecutive keys become one step, and so do the input method's drafts of one word. */
function stepsOfEdits(edits: Edit[], startedAt: number, target: Target): Step[] {
  const steps: Step[] = []
  let isComposing = false
  for (const { how, text, ms, select: selected } of edits) {
    const at = startedAt + Math.max(0, ms)
    const select = selected?.length === 2 ? (selected as Span) : undefined
    const last = steps.at(-1)
    const gap = last ? Math.max(0, Math.round(at - endOf(last))) : 0
    const isCharacter = (how === 'key' || how === 'text') && [...text].length === 1
    if ((how === 'draft' || how === 'commit') && isComposing && last?.do === 'compose') {
      if (how === 'draft' || text !== last.drafts.at(-1)) {
        last.drafts.push(text)
        last.gaps = [...(last.gaps ?? []), gap]
      }
    } else if (isCharacter && last?.do === 'type' && !select) {
      last.text += text
      last.gaps = [...(last.gaps ?? []), gap]
    } else if (isCharacter) steps.push({ do: 'type', at, target, text, select })
    else if (how === 'draft' || how === 'text')
      steps.push({ do: 'compose', at, target, drafts: [text], select })
    else if (how === 'key' && KEY.test(text)) steps.push({ do: 'press', at, target, key: text, select })
    else if (how === 'paste' || how === 'fill') steps.push({ do: how, at, target, text, select })
    isComposing = how === 'draft'
  }
  return steps
}

/** `--fill` replaces everything that was entered in its field. */
function withFills({ fills }: Reading, steps: Step[]): Step[] {
  const filled = new Set<string>()
  return steps.flatMap((step): Step | [] => {
    const target = 'target' in step ? step.target : null
    const text = fills.get(target?.selector ?? '')
    if (!target?.selector || text === undefined) return step
    if (filled.has(target.selector)) return []
    filled.add(target.selector)
    return entering(step.at, target, text, step.do === 'choose')
  })
}

function entering(at: number, target: Target, text: string, isChoice = false): Step {
  return isChoice
    ? { do: 'choose', at, target, values: [text] }
    : { do: 'type', at, target, text, select: 'all' }
}

function secretSteps(reading: Reading): Step[] {
  return notesOf(reading, 'secret', SECRET).flatMap(({ at, stream, data }) => {
    const target = targetOf(reading, stream, data.target)
    const given = reading.fills.get(target.selector ?? '')
    const isChoice = data.kind === 'choice'
    if (given !== undefined) return entering(at, target, given, isChoice)
    const instead = isChoice ? 'nothing was chosen' : 'a stand-in was typed'
    reading.caveats.add(
      `A secret was not recorded, so ${instead}. Give it with ${fillFlag(target.selector)}.`,
    )
    return isChoice ? [] : entering(at, target, standInFor(data))
  })
}

function standInFor({ kind, isNumeric, isEmail, maxLength = -1 }: is.TypeOf<typeof SECRET>): string {
  const fitted = (text: string): string => (maxLength > 0 ? text.slice(0, maxLength) : text)
  if (kind === 'card') return fitted('4242424242424242')
  if (kind === 'cvc') return '737'
  if (kind === 'code' || isNumeric) return fitted(maxLength > 0 ? '739182645073' : '739182')
  return fitted(isEmail ? 'stand-in@example.com' : 'Stand-in-7391!')
}

/** Steps for typing whose text is unknown. A light or old recording, or a private field, shows only that it happened. */
function unrecordedSteps(reading: Reading, recorded: Step[]): Step[] {
  const { source, fills, caveats } = reading
  const selectorOf = (step: Step): string | undefined =>
    'target' in step ? step.target?.selector : undefined
  const known = new Set(recorded.map(selectorOf))
  const hearing = new Set(notesOf(reading, 'page', is.anything).map(({ stream }) => stream))
  const isRecorded = (time: number): boolean =>
    recorded.some((step) => isWithin(time, step.at - SAME_EVENT_MS, endOf(step) + SAME_EVENT_MS))
  const steps: Step[] = []
  let previous: { name: string; selector: string } | undefined

  for (const line of source.lines) {
    if (line.kind === 'touch' && /^(?:touchstart|pointerdown)$/.test(line.name)) previous = undefined
    if (line.kind !== 'input' || line.data.synthetic) continue
    const { name, at, stream } = line
    const { selector = '', label } = line.data
    // A submit with no tap since the typing must have come from the Enter key.
    if (name === 'submit' && previous && !hearing.has(stream))
      steps.push({ do: 'press', at, key: 'Enter', target: null })
    if (name !== 'beforeinput' && name !== 'focusin') continue
    const isFirst = previous?.selector !== selector || previous.name !== name
    const isSecret = !hearing.has(stream) && !!secretKindOfField([selector, label], false)
    if (name === 'beforeinput' || isSecret) previous = { name, selector }
    if (!isFirst || known.has(selector) || (name === 'beforeinput' && isRecorded(at))) continue
    const text = fills.get(selector)
    if (text !== undefined) {
      known.add(selector)
      // The extra millisecond puts this after the tap that focused the field.
      steps.push(
        entering(at + 1, targetOf(reading, stream, { selector }), text, selector.startsWith('select')),
      )
    } else if (name === 'beforeinput' || isSecret)
      caveats.add(`What was typed into a field is not recorded. Give it with ${fillFlag(selector)}.`)
    else if (/^select\b/.test(selector) && !hearing.has(stream))
      caveats.add(`What was chosen from a list is not recorded. Give it with ${fillFlag(selector)}.`)
  }
  for (const selector of fills.keys()) {
    const isOfKeypad = source.lines.some((line) => line.kind === 'touch' && line.data.selector === selector)
    if (!known.has(selector) && !isOfKeypad && selector !== 'prompt')
      caveats.add(`${fillFlag(selector)} was not used, as the recording has no field with that selector.`)
  }
  return steps
}

import { clip, duration, words } from '../../plain.ts'
import { withoutIds } from '../base/addresses.ts'
import { invocationText, ODDITIES, thrownValueText, valueText } from '../base/call-values.ts'
import { LOC } from '../base/envelope.ts'
import { elementText } from '../base/gestures.ts'
import { type BodyIn, byName, defineKind } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const CALL_FIELDS = {
  fn: is.string,
  args: is.anyJson,
  /** The arguments were read when the call ended. */
  isLate: is.optional(is.boolean),
}
const FINDING_FIELDS = {
  /** The call's number in its page's trace. */
  id: is.optional(is.number),
  /** The call happened while the page was loading, before the person did anything. */
  atLoad: is.optional(is.boolean),
}

const busyFunction = is.object({
  fn: is.string,
  loc: LOC,
  count: is.number,
  /** The total duration of the `timed` calls, including the functions that they called. */
  ms: is.number,
  timed: is.number,
})
export type BusyFunction = is.TypeOf<typeof busyFunction>

const schema = byName({
  swallowed: is.object({
    ...FINDING_FIELDS,
    /** The function that has the `catch`, and the last line of that clause. */
    fn: is.string,
    endLine: is.number,
    error: is.anyJson,
    thrownBy: is.optional(is.object({ ...CALL_FIELDS, loc: LOC })),
  }),
  odd: is.object({
    ...FINDING_FIELDS,
    ...CALL_FIELDS,
    oddity: is.oneOf(ODDITIES),
    /** Missing if the odd value came in as an argument. */
    returned: is.anyJson,
    /** The odd value's path within the result or the arguments. */
    path: is.string,
    /** This is the first such value in the page's trace. */
    isFirst: is.optional(is.boolean),
    caller: is.optional(is.string),
  }),
  unsettled: is.object({ ...FINDING_FIELDS, ...CALL_FIELDS, waitedMs: is.number }),
  busy: is.object({ ...FINDING_FIELDS, functions: is.array(busyFunction) }),
  none: is.object({ ...FINDING_FIELDS, selector: is.optional(is.string), label: is.optional(is.string) }),
})
export type CallFinding = BodyIn<typeof schema>
type DataOf<Name> = Extract<CallFinding, { name: Name }>['data']

const LATE = '(arguments read at exit)'

function swallowedText({ fn, error, thrownBy }: DataOf<'swallowed'>): string {
  const from = thrownBy && `, from ${invocationText(thrownBy, 50)}`
  return `${clip(fn, 40)} swallowed ${thrownValueText(error, 100)}${from ?? ''}`
}

function oddText(data: DataOf<'odd'>): string {
  const { oddity, returned, path, isFirst, isLate, caller } = data
  const place = clip(path, 40)
  let event = words(`received ${oddity} in ${place}`, caller && `from ${clip(caller, 40)}`)
  if (returned !== undefined) event = `returned ${path ? `${oddity} in ${place}` : valueText(returned, 50)}`
  return words(`${invocationText(data)} ${event}${isFirst ? `, the first ${oddity}` : ''}`, isLate && LATE)
}

function busyText({ fn, count, ms, timed }: BusyFunction): string {
  const time = timed < count ? `${duration(ms)} or more` : duration(ms)
  return words(clip(fn, 40), count > 1 && `×${count}`, ms >= 10 && time)
}

function text(line: CallFinding & { ms?: number }): string {
  const { name, data } = line
  if (name === 'swallowed') return swallowedText(data)
  if (name === 'odd') return oddText(data)
  if (name === 'unsettled')
    return `${invocationText(data)} had not settled after waiting here for ${duration(data.waitedMs)}`
  if (name === 'busy')
    return `busy for ${duration(line.ms ?? 0)} in ${data.functions.map(busyText).join(', ')}`
  return `the tap on ${elementText(data)} ran none of the app’s traced code, and changed nothing in the page`
}

/** The parts of a finding that stay the same between runs. */
function subjectOf({ name, data }: CallFinding): string {
  if (name === 'swallowed') return `${data.fn} swallowed ${withoutIds(thrownValueText(data.error))}`
  if (name === 'odd') return `${data.oddity} in ${data.fn}`
  if (name === 'unsettled') return `${data.fn} did not settle`
  return name === 'busy' ? `busy in ${data.functions[0]?.fn}` : `no code ran for ${data.selector}`
}

/** Something in the call trace that stands out. */
export const call = defineKind({
  schema,
  isEvidence: true,
  text,
  rank: (line) => ({ group: `call ${line.name}`, subject: subjectOf(line) }),
  identity: subjectOf,
  // The stall itself is compared, with a tolerance.
  step: (line) => (line.name === 'busy' ? undefined : { what: subjectOf(line) }),
  diffOrder: 1,
  tone: () => 'warning',
})

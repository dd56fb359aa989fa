import { clip, compact, duration, words } from '../../plain.ts'
import { withoutIds } from '../base/addresses.ts'
import { loggedText } from '../base/app-errors.ts'
import { bodyErrorText, errorInBody } from '../base/body-errors.ts'
import { fieldsOf, isObject } from '../base/json.ts'
import { type BodyIn, defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const schema = withAnyName(
  is.object({
    /** A slow call is recorded as `unfinished`, and again with the same id when it ends. */
    id: is.optional(is.number),
    unfinished: is.optional(is.boolean),
    args: is.anyJson,
    result: is.anyJson,
    error: is.anyJson,
    /** The app passed no callback, and the host returned no promise. */
    unseen: is.optional(is.boolean),
    paused: is.optional(is.boolean),
    ms: is.optional(is.number),
    /** Set on a line named `counted`: how often each noisy API was called. */
    counts: is.anyJson,
  }),
)
type ApiLine = BodyIn<typeof schema>

/** Alipay and Douyin call `success` for a payment that was not made, with one of these codes. */
const UNPAID: Record<string, [field: string, meanings: Record<string, string>]> = {
  tradePay: [
    'resultCode',
    {
      4: 'not permitted',
      4000: 'failed',
      6001: 'cancelled',
      6002: 'network error',
      6004: 'result unknown',
      8000: 'result unknown',
    },
  ],
  pay: ['code', { 1: 'timed out', 2: 'failed', 3: 'closed', 4: 'cancelled', 9: 'result unknown' }],
}
/** The host waits for the person here, so a long wait is no fault. */
const ASKS_PERSON = /^(?:show(?:Modal|ActionSheet)|alert|confirm|prompt|choose|scan|preview|open)/

function hostErrorText(name: string, error: unknown): string {
  const { errMsg, errorMessage, errno, errNo, errCode, error: code } = fieldsOf(error)
  const said = errMsg ?? errorMessage
  if (typeof said !== 'string') return loggedText(error)
  const number = errno ?? errNo ?? errCode ?? code
  return words(
    said.replace(`${name}:fail`, '').replace(/^[: ]+/, ''),
    number !== undefined && `(${compact(number)})`,
  )
}

function failureOf({ name, data: { error, result } }: ApiLine): string | undefined {
  if (error !== undefined) return words('failed:', clip(hostErrorText(name, error), 160) || 'no reason given')
  const [field = '', meanings] = Object.hasOwn(UNPAID, name) ? (UNPAID[name] ?? []) : []
  const code = String(fieldsOf(result)[field])
  if (meanings && Object.hasOwn(meanings, code)) return `gave ${field} ${code}: ${meanings[code]}`
  const inBody = name.startsWith('cloud.') && errorInBody(fieldsOf(result).result ?? fieldsOf(result).data)
  return inBody ? `ok ${bodyErrorText(inBody)}` : undefined
}

function resultText({ data: { result, unseen, unfinished, paused } }: ApiLine): string {
  if (unfinished) return 'unfinished after'
  if (paused) return '(the rest was not recorded: paused)'
  if (unseen) return '(no callback, so the outcome was not seen)'
  const { errMsg: _ok, ...rest } = fieldsOf(result)
  const news = isObject(result) ? rest : result
  return news === null || (isObject(news) && Object.keys(news).length === 0)
    ? 'ok'
    : `→ ${compact(news, 100)}`
}

function isStuck({ name, data }: ApiLine): boolean {
  return !!data.unfinished && !ASKS_PERSON.test(name)
}

const isCounts = ({ data }: ApiLine): boolean => data.counts !== undefined

/** A mini program's call to its host, such as `requestPayment`. */
export const api = defineKind({
  schema,
  isEvidence: true,
  text(line) {
    const { args, ms, counts } = line.data
    if (isCounts(line)) {
      const each = Object.entries(fieldsOf(counts)).map(([name, count]) => `${name} ×${compact(count)}`)
      return clip(`also called ${each.join(', ')}`, 300)
    }
    const call = `${line.name}(${args === undefined ? '' : compact(args, 200)})`
    return words(call, failureOf(line) ?? resultText(line), !!ms && duration(ms))
  },
  isRoutine: isCounts,
  rank: (line) =>
    failureOf(line) || isStuck(line) ? { group: 'host call', subject: line.name } : 'ordinary',
  identity: ({ data: { id: _id, ms: _ms, ...lasting } }) => lasting,
  step(line) {
    if (isCounts(line)) return undefined
    return {
      what: line.name,
      value: withoutIds(failureOf(line) ?? (line.data.unfinished ? 'unfinished' : 'ok')),
    }
  },
  diffOrder: 5,
  tone(line) {
    if (failureOf(line)) return 'error'
    return isStuck(line) ? 'warning' : undefined
  },
  panels: (line) =>
    isCounts(line)
      ? undefined
      : [
          { title: 'Arguments', value: line.data.args },
          { title: 'Result', value: line.data.result },
          { title: 'Error', value: line.data.error },
        ],
})

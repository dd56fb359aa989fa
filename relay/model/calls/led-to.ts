import { messageOf } from '../base/call-values.ts'
import { kindOf, type Line } from '../line.ts'
import { CLOCK_SLACK_MS } from './standing.ts'
import { type Call, callersOf } from './trace.ts'

/** A rejection is reported, or a caught error logged, a moment after it was thrown. */
const REPORTED_WITHIN_MS = 1000

/**
 * The call that an error or a finding came from, followed by its callers.
 * Empty if the trace does not identify the call.
 */
export function callsThatLedTo(line: Line, calls: Call[]): Call[] {
  const own = calls.filter((call) => call.line.worker === line.worker && !call.isCountedOnly)
  const innermost = line.kind === 'call' ? own.find(({ id }) => id === line.data.id) : throwerOf(line, own)
  return innermost ? [innermost, ...callersOf(innermost)] : []
}

function throwerOf(line: Line, calls: Call[]): Call | undefined {
  const text = kindOf(line).text(line)
  const places = line.frames ?? (line.loc ? [line.loc] : [])
  const isIn = ({ site }: Call): boolean =>
    places.some(({ file, line }) => file === site.loc.file && line >= site.loc.line && line <= site.endLine)
  const threwIt = (call: Call): boolean => {
    if (call.threw === null) return isIn(call)
    const message = messageOf(call.threw)
    return !!message && text.includes(message)
  }
  const endOf = ({ at, ms = 0 }: Call): number => at + ms
  const [nearest] = calls
    .filter((call) => endOf(call) <= line.at + CLOCK_SLACK_MS && endOf(call) >= line.at - REPORTED_WITHIN_MS)
    .filter(threwIt)
    .sort((a, b) => Math.abs(endOf(a) - line.at) - Math.abs(endOf(b) - line.at))
  const innermost = (call: Call): Call => {
    const within = call.children.findLast(threwIt)
    return within ? innermost(within) : call
  }
  return nearest && innermost(nearest)
}

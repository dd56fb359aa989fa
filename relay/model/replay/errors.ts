/** Whether two runs had the same errors, though engines word them differently. */
import { withoutIds } from '../base/addresses.ts'
import { loggedText } from '../base/app-errors.ts'
import { fieldsOf } from '../base/json.ts'
import { isErrorLine, kindOf, type Line } from '../line.ts'
import type { Observed } from './observed.ts'

/** Behind a tunnel, a dev server's client logs errors that have nothing to do with the app. */
const FROM_TOOLING = /^\W*(?:error )?\W*(?:vite|webpack-dev-server|HMR)\]/i

export function errorText(line: Line): string {
  return kindOf(line).text(line)
}

function wordingOf(line: Line): string {
  return withoutIds(errorText(line).replace(/\w+:\/\/[^/\s]+/g, ''))
}

function placeOf({ kind, loc, data }: Line): string | undefined {
  return kind === 'error' && loc ? `${loc.file}:${loc.line} ${fieldsOf(data).name}` : undefined
}

function isSameError(a: Line, b: Line): boolean {
  return wordingOf(a) === wordingOf(b) || (!!placeOf(a) && placeOf(a) === placeOf(b))
}

/** The first occurrence of each distinct error. */
export function errorsIn({ lines }: Pick<Observed, 'lines'>): Line[] {
  const errors = lines.filter((line) => isErrorLine(line) && !FROM_TOOLING.test(errorText(line)))
  const firsts = new Map<string, Line>()
  for (const line of errors) if (!firsts.has(wordingOf(line))) firsts.set(wordingOf(line), line)
  return [...firsts.values()]
}

export function errorsMissingFrom(others: Line[], errors: Line[]): Line[] {
  return errors.filter((error) => !others.some((other) => isSameError(error, other)))
}

/** Replaces each error with this run's wording of it, if the run had that error too. */
export function counterpartsIn(run: Observed, errors: Line[]): Line[] {
  const own = errorsIn(run)
  return errors.map((error) => own.find((other) => isSameError(error, other)) ?? error)
}

/** The start of an error's message, up to anything that changes from run to run. */
export function lastingMessage(line: Line): string {
  const [first] = line.kind === 'console' && typeof line.data !== 'string' ? line.data.args : [line.data]
  const { message = first } = fieldsOf(first)
  const [start = ''] = withoutIds(loggedText(message), '\n').split(/\n|%[sdo]|\w+:\/\/|\[masked/)
  return start.slice(0, 200)
}

import { once } from 'node:events'
import { type Problem, problemOf, UsageError } from '../../relay/errors.ts'
import { plain } from '../../relay/plain.ts'

export function jsonLine(value: unknown): string {
  return `${plain(JSON.stringify(value))}\n`
}

/** The streams whose last line a script has left unfinished. */
const midLine = new Set<NodeJS.WriteStream>()

/** Call this before running a user's script in this process, so that our own output starts on a new line. */
export function watchForUnfinishedLines(): void {
  for (const stream of [process.stdout, process.stderr]) {
    const write = stream.write.bind(stream) as (chunk: string | Uint8Array, ...rest: unknown[]) => boolean
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      const last = chunk.at(-1)
      if (last === '\n' || last === 10) midLine.delete(stream)
      else if (last !== undefined) midLine.add(stream)
      return write(chunk, ...rest)
    }
  }
}

function finishLines(): void {
  for (const stream of midLine) stream.write('\n')
}

/** Prints `text` if it is given, and otherwise the JSON. A result may carry an `error` along with its data. */
export function printResult(output: unknown, text: string | undefined): void {
  finishLines()
  process.stdout.write(text === undefined ? jsonLine(output) : `${text}\n`)
  const { error } = output as { error?: Problem }
  if (text !== undefined && error?.hint) printProblem(error)
}

export function printProgress(text: string): void {
  finishLines()
  process.stderr.write(`${text}\n`)
}

export function printFailure(error: unknown, asJson: boolean): void {
  finishLines()
  if (asJson) process.stdout.write(jsonLine({ error: problemOf(error) }))
  else printProblem(problemOf(error))
  if (process.env.TAPLINE_DEBUG) console.error(error)
  process.exitCode = error instanceof UsageError ? 2 : 1
}

function printProblem({ message, hint }: Problem): void {
  process.stderr.write(`Error: ${plain(message)}\n${hint}\n`)
}

/** Waits for a slow reader, so that a long output is never held in memory. */
export async function printStreamed(text: string): Promise<void> {
  if (text && !process.stdout.write(text)) await once(process.stdout, 'drain')
}

export function hasColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env
  if (NO_COLOR) return false
  return FORCE_COLOR ? FORCE_COLOR !== '0' : process.stdout.isTTY && TERM !== 'dumb'
}

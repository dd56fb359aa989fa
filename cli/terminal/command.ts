import type * as z from 'zod'
import { parseInput } from '../../relay/control/call.ts'
import type { Caller, Operation } from '../../relay/operations/operation.ts'
import { perform } from '../../relay/operations/perform.ts'
import { printProgress, printResult } from './output.ts'

/** Commander's options, by camel-cased name. */
export interface Flags {
  json?: boolean
  session?: string
  /** Not a flag. Aborting this signal ends the command's wait or run. */
  signal?: AbortSignal
  [flag: string]: unknown
}

export function callerOf({ session, signal }: Flags): Caller {
  return { cwd: process.cwd(), session, signal, progress: printProgress }
}

/** Performs an operation with the flags as its input, prints the result and sets the exit code. */
export async function runOperation<Input extends z.ZodType, Output>(
  operation: Operation<Input, Output>,
  flags: Flags,
  render = (output: Output): string => operation.render(output, parseInput(operation, flags)),
): Promise<Output> {
  const output = await perform(operation, flags, callerOf(flags))
  printResult(output, flags.json ? undefined : render(output))
  process.exitCode = operation.exitCode?.(output) ?? 0
  return output
}

/** Aborts on Ctrl-C, a kill or a closed terminal, for a command that must clean up before it exits. */
export function interruption(): AbortSignal {
  const interrupted = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => interrupted.abort())
  return interrupted.signal
}

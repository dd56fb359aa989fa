import type * as z from 'zod'
import type { Call, WriterCall } from '../control/call.ts'
import type { State } from '../model/state.ts'
import type { SessionQuery } from '../store/project.ts'
import type { Recording } from '../store/recordings.ts'

/** Runs in the caller's process, and needs no relay. */
export interface CallerCall<Input extends z.ZodType, Output> extends Call<Input> {
  run(input: z.output<Input>, caller: Caller): Output | Promise<Output>
}

interface Presented<Input extends z.ZodType, Output> {
  /** The text is made from the JSON result, so the two agree. */
  render(output: Output, input: z.output<Input>): string
  exitCode?(output: Output): number
}

export interface CallerOperation<Input extends z.ZodType, Output>
  extends CallerCall<Input, Output>,
    Presented<Input, Output> {}

export interface WriterOperation<Input extends z.ZodType, Output>
  extends WriterCall<Input, Output>,
    Presented<Input, Output> {
  /** The operation creates a session if there is none, so it may be the first command in a project. */
  createsSession?: boolean
}

/** Each thing that a caller can ask for is defined once. The CLI, MCP, Pi and the viewer are thin wrappers. */
export type Operation<Input extends z.ZodType = z.ZodType, Output = unknown> =
  CallerOperation<Input, Output> | WriterOperation<Input, Output>

/** For a front end that presents the result itself, and so needs no text. */
export function callerCall<Input extends z.ZodType, Output>(
  call: CallerCall<Input, Output>,
): CallerCall<Input, Output> {
  return call
}

export function callerOperation<Input extends z.ZodType, Output>(
  operation: CallerOperation<Input, Output>,
): CallerOperation<Input, Output> {
  return operation
}

export function writerOperation<Input extends z.ZodType, Output>(
  operation: WriterOperation<Input, Output>,
): WriterOperation<Input, Output> {
  return operation
}

export interface Caller extends SessionQuery {
  /** Aborts a wait. Other work is not interrupted. */
  signal?: AbortSignal
  progress?(text: string): void
  /** Lets a caller that polls supply each recording's state from its cache. */
  stateOf?(recording: Recording): State
}

export const EXIT = {
  done: 0,
  failed: 1,
  usage: 2,
  pending: 3,
  cancelled: 4,
  noTunnel: 5,
  negative: 6,
} as const

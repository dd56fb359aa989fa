import type * as z from 'zod'
import type { Masker } from '../../probes/core/mask.ts'
import type { CommandRequest } from '../../probes/core/wire.ts'
import type { AppConfig } from '../config.ts'
import { TaplineError, UsageError } from '../errors.ts'
import type { LineOf } from '../model/line.ts'
import type { DeviceStatus } from '../model/presence.ts'
import type { Locator } from '../sources/locator.ts'
import type { Writer } from '../store/writer.ts'
import type { RelayStatus } from './relay-status.ts'

export interface Call<Input extends z.ZodType> {
  name: string
  input: Input
}

/**
 * A call that runs in the recording's writer: the relay, or a command that briefly takes the lock if there is no relay.
 */
export interface WriterCall<Input extends z.ZodType = z.ZodType, Output = unknown> extends Call<Input> {
  write(input: z.output<Input>, context: WriteContext): Output | Promise<Output>
}

export interface WriteContext extends Pick<Writer, 'recording' | 'journal' | 'isFull' | 'saveBody'> {
  /** Undefined when a command runs the call without a relay. */
  live?: RelayControls
  /** Registers background work. A relay finishes it after replying. Without a relay, the command waits for it. */
  later(work: Promise<unknown>): void
}

/** The stored line for a device's reply, together with anything it posted that was too large for a line. */
export type DeviceReply = LineOf<'look'> & { posted: string }

/** What only a running relay can do for a call. */
export interface RelayControls {
  locate: Locator['locate']
  /** Whether any page was sent a script built from this file. Undefined until the first script has been sent. */
  hasServed(file: string): boolean | undefined
  /** The relay's masker, which knows the secrets typed into forms that passed through the proxy. */
  masker: Masker
  status(): RelayStatus
  devices(): DeviceStatus[]
  configure(app: AppConfig): void
  stop(ending: 'stopped' | 'restarting'): void
  ask(command: CommandRequest, device: string | undefined): Promise<DeviceReply>
  /** Reports that the command running one of the agent's attempts is still alive. */
  heardFrom(attempt: string): void
}

export function writerCall<Input extends z.ZodType, Output>(
  call: WriterCall<Input, Output>,
): WriterCall<Input, Output> {
  return call
}

export function notRunning(): TaplineError {
  return new TaplineError(
    'not_running',
    'The relay is not running.',
    'Run `tapline start`, with --no-tunnel unless a phone must reach the app.',
  )
}

export function requireLive({ live }: WriteContext): RelayControls {
  if (live) return live
  throw notRunning()
}

/** How a field is spelt on the command line. */
export function kebabCase(field: string): string {
  return field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)
}

export function parseInput<Input extends z.ZodType>(
  { name, input }: Call<Input>,
  given: unknown,
): z.output<Input> {
  const parsed = input.safeParse(given)
  if (parsed.success) return parsed.data
  const [issue] = parsed.error.issues
  const field = kebabCase(String(issue?.path[0] ?? 'input'))
  throw new UsageError('bad_input', `Wrong ${field}: ${issue?.message}.`, `See \`tapline ${name} --help\`.`)
}

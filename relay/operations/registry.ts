import type * as z from 'zod'
import { problemOf, TaplineError, UsageError } from '../errors.ts'
import { answer, cancel, checkpoint } from './checkpoint.ts'
import { deviceList, inspect, reload, screenshot } from './devices.ts'
import { configure, shutdown } from './lifecycle.ts'
import { note } from './note.ts'
import { type Desk, type Outcome, parseInput, type WriterOperation } from './operation.ts'
import { beginAttempt, finishAttempt, recordLines } from './own-attempt.ts'
import { pairing, relayStatus } from './status.ts'

const OPERATIONS: WriterOperation<z.ZodType, unknown>[] = [
  relayStatus,
  pairing,
  configure,
  shutdown,
  checkpoint,
  answer,
  cancel,
  beginAttempt,
  recordLines,
  finishAttempt,
  note,
  deviceList,
  screenshot,
  inspect,
  reload,
]

/** What the relay does for a request that reached it over its port or through its inbox. */
export async function performNamed(name: string, given: unknown, desk: Desk): Promise<Outcome> {
  try {
    const operation = OPERATIONS.find((candidate) => candidate.name === name)
    if (!operation)
      throw new TaplineError(
        'unknown_operation',
        `The running relay cannot do "${name}".`,
        'It may be an older one. Run `tapline restart`.',
      )
    return { output: await operation.write(parseInput(operation, given), desk) }
  } catch (error) {
    if (!(error instanceof TaplineError)) console.error(error)
    return { problem: problemOf(error), isUsage: error instanceof UsageError }
  }
}

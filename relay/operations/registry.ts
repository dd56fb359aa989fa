import type { WriterCall } from '../control/call.ts'
import { parseInput, type WriteContext } from '../control/call.ts'
import { changeLogPoints } from '../control/log-points.ts'
import { failedOutcome, type Outcome } from '../control/outcome.ts'
import { beginAttempt, finishAttempt, recordLines } from '../control/own-attempt.ts'
import { configure, pairing, relayStatus, shutdown } from '../control/relay-calls.ts'
import { serverOutput } from '../control/server-output.ts'
import { TaplineError } from '../errors.ts'
import { answer, cancel, checkpoint } from './checkpoint.ts'
import { deviceList } from './devices.ts'
import { evaluate } from './eval.ts'
import { inspect } from './inspect.ts'
import { note } from './note.ts'
import { reload } from './reload.ts'
import { screenshot } from './screenshot.ts'
import { liveStorage } from './storage.ts'
import { addTracked } from './track.ts'
import { withdraw } from './withdraw.ts'

/** Every call that the relay takes by name. */
const WRITER_CALLS: WriterCall[] = [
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
  serverOutput,
  changeLogPoints,
  note,
  addTracked,
  withdraw,
  deviceList,
  screenshot,
  inspect,
  reload,
  liveStorage,
  evaluate,
]

/** What the relay does for a request that reached it over its port or through its inbox. */
export async function performNamed(name: string, given: unknown, context: WriteContext): Promise<Outcome> {
  try {
    const operation = WRITER_CALLS.find((candidate) => candidate.name === name)
    if (!operation)
      throw new TaplineError(
        'unknown_operation',
        `The running relay cannot do "${name}".`,
        'It may be an older one. Run `tapline restart`.',
      )
    return { output: await operation.write(parseInput(operation, given), context) }
  } catch (error) {
    if (!(error instanceof TaplineError)) console.error(error)
    return failedOutcome(error)
  }
}

/** The relay's process. `start` runs it detached, with the home and the session as arguments. */

import { reportToLauncher } from '../control/launch.ts'
import { failedOutcome } from '../control/outcome.ts'
import { TaplineError } from '../errors.ts'
import { recordingIn } from '../store/recordings.ts'
import { readRun } from '../store/run-file.ts'
import { openWriter } from '../store/writer.ts'
import { startRelay } from './relay.ts'

const [home = '', id = '', mode] = process.argv.slice(2)

async function main(): Promise<void> {
  const recording = recordingIn(home, id)
  const runFile = recording && readRun(recording)
  if (!recording || !runFile)
    throw new TaplineError('no_session', `The session ${id} is gone.`, 'Run `tapline start` again.')
  // Another relay judged this relay dead and took its lock, so it now writes the recording.
  const onLost = (): never => process.exit(1)
  const writer = await openWriter(recording, { role: 'relay', onLost })
  try {
    const relay = await startRelay(writer, runFile)
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => relay.stop('interrupted'))
    if (mode === 'attached') process.on('disconnect', () => relay.stop('interrupted'))
    // One bad request must not cost a person their open checkpoint. Carrying on is safe, because writes are atomic.
    process.on('uncaughtException', console.error)
    await reportToLauncher({})
    await relay.ended
  } finally {
    writer.close()
  }
}

main().then(
  () => process.exit(0),
  async (error) => {
    console.error(error)
    await reportToLauncher(failedOutcome(error))
    process.exit(1)
  },
)

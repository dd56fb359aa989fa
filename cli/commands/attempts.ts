import type { Operation } from '../../relay/operations/operation.ts'
import { type Flags, interruption, runOperation } from '../terminal/command.ts'
import type { CommandSpec } from '../terminal/declare.ts'
import { watchForUnfinishedLines } from '../terminal/output.ts'

/** On Ctrl-C the attempt is still recorded, as inconclusive, and the processes that it started are ended. */
async function runAttempt(flags: Flags, operation: Operation): Promise<void> {
  const interrupted = interruption()
  // The attempt must still get its result if a reader such as `head` closes the pipe.
  for (const stream of [process.stdout, process.stderr])
    stream.removeAllListeners('error').on('error', () => {})
  watchForUnfinishedLines()
  await runOperation(operation, { ...flags, signal: interrupted })
  if (interrupted.aborted) process.exitCode = 130
  // Exit explicitly, since a script may have left a timer or a socket open.
  process.stdout.write('', () => process.exit())
}

export const ATTEMPT_COMMANDS: CommandSpec[] = [
  {
    usage: 'observe [command...]',
    synopsis: '[options] -- <command…>',
    summary: 'Run a command as an attempt',
    example: 'tapline observe --phase pre-fix -- npm test -- checkout',
    operation: async () => (await import('../observe/observe.ts')).observe,
    run: runAttempt,
  },
  {
    usage: 'browse <script>',
    summary: 'Run a Playwright script as an attempt',
    example: 'tapline browse pay.mjs --device "Pixel 7"',
    operation: async () => (await import('../browser/browse.ts')).browse,
    run: runAttempt,
  },
  {
    usage: 'replay <attempt>',
    summary: 'Run a person’s session again on this computer',
    example: 'tapline replay a1 --shows "€0.00" --why',
    operation: async () => (await import('../replay/replay.ts')).replay,
    run: runAttempt,
  },
]

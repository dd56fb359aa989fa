import { type Attempt, latestCheckpoint, runningAgentAttempts } from './attempt.ts'
import type { AttemptSpec } from './base/attempt-data.ts'
import type { Line } from './line.ts'
import { addToTally, emptyTally, mergeTally } from './tally.ts'

/**
 * A command under `observe` is a checkpoint's server if it runs from before the person begins until they answer.
 * Its events then count for both attempts. A test that starts or ends in between counts only for itself.
 */

interface WithAttempts {
  attempts: Attempt[]
}

export function mayBeServer({ trigger, wider }: AttemptSpec): boolean {
  return trigger.type === 'command' && !wider
}

function ranFirst(command: Attempt, checkpoint: Attempt): boolean {
  if (!mayBeServer(command)) return false
  return command.openedSeq < checkpoint.openedSeq || command.openedAt < (checkpoint.beganAt ?? 0)
}

/** The commands that would be the checkpoint's servers if it were answered now. */
export function serversOf(checkpoint: Attempt, state: WithAttempts): Attempt[] {
  return runningAgentAttempts(state).filter((command) => ranFirst(command, checkpoint))
}

/**
 * Holds a line from one of the agent's commands for the open checkpoint, in case that command turns out to be a server.
 */
export function foldServerLine(state: WithAttempts, command: Attempt, line: Line): void {
  const checkpoint = latestCheckpoint(state)
  if (!checkpoint?.rules || checkpoint.state !== 'pending' || checkpoint.answer) return
  if (line.kind === 'output' || line.at < checkpoint.openedAt) return
  if (line.kind === 'probe' && checkpoint.expect.includes(line.name))
    checkpoint.firedUnder = { ...checkpoint.firedUnder, [`:${line.name}`]: command.id }
  if (!ranFirst(command, checkpoint)) return

  checkpoint.servers ??= {}
  const server = checkpoint.servers[command.id] ?? { tally: emptyTally(), spans: [], isInterrupted: true }
  checkpoint.servers[command.id] = server
  // While the agent runs a test or a browser, the server may be responding to that instead of the person.
  if (!runningAgentAttempts(state).every((other) => ranFirst(other, checkpoint))) {
    server.isInterrupted = true
    return
  }
  const span = server.isInterrupted ? undefined : server.spans.at(-1)
  if (span) span.last = line.seq
  else server.spans.push({ first: line.seq, last: line.seq })
  server.isInterrupted = false
  addToTally(server.tally, line, checkpoint)
}

/** When the checkpoint is answered, the held lines of each command that is still running become its evidence. */
export function adoptServers(checkpoint: Attempt, state: WithAttempts): void {
  const running = serversOf(checkpoint, state).map(({ id }) => id)
  for (const [id, { tally }] of Object.entries(checkpoint.servers ?? {})) {
    if (running.includes(id)) mergeTally(checkpoint.tally, tally)
    else delete checkpoint.servers?.[id]
  }
}

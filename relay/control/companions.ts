/**
 * A companion is a process that runs the app's server, or tails its logs, and sends the output to the relay. The CLI
 * starts it, inside the caller's sandbox.
 * The relay never does, because MCP may have started the relay outside any sandbox.
 */
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Target } from '../config.ts'
import { TaplineError } from '../errors.ts'
import { OUTPUT_SOURCES, type OutputSource } from '../model/kinds/server.ts'
import { readJson } from '../store/files.ts'
import { lockHolder } from '../store/lock.ts'
import type { Recording } from '../store/recordings.ts'
import { runFolder } from '../store/run-file.ts'

/** What a companion is to run or tail, saved as a file. The companion exits as soon as that file is deleted. */
export interface Assignment {
  cwd: string
  command?: string[] | undefined
  /** Where the command will listen, if the developer has said. */
  target?: Target | undefined
  waitSeconds: number
  logs?: string[] | undefined
}

const EXIT_WAIT_MS = 10_000

export function assignmentFile(recording: Recording, source: OutputSource): string {
  return join(runFolder(recording), `${source}.json`)
}

/** The lock is not in the run folder, because that folder is deleted before the companion has exited. */
export function companionLock({ folder }: Recording, source: OutputSource): string {
  return join(folder, `${source}.lock`)
}

/** Undefined unless the companion is running. */
export function currentAssignment(recording: Recording, source: OutputSource): Assignment | undefined {
  return (
    lockHolder(companionLock(recording, source)) && readJson<Assignment>(assignmentFile(recording, source))
  )
}

/** Resolves once the companions, and every process that they started, have exited. */
export async function endCompanions(
  recording: Recording,
  sources: readonly OutputSource[] = OUTPUT_SOURCES,
): Promise<void> {
  for (const source of sources) rmSync(assignmentFile(recording, source), { force: true })
  const isAnyAlive = (): boolean => sources.some((source) => lockHolder(companionLock(recording, source)))
  for (const startedAt = performance.now(); isAnyAlive(); await sleep(10)) {
    if (performance.now() - startedAt > EXIT_WAIT_MS)
      throw new TaplineError(
        'stop_failed',
        'The dev server did not stop in time.',
        'Run `tapline stop` again.',
      )
  }
}

import type { Target } from '../../relay/config.ts'
import type { Assignment } from '../../relay/control/companions.ts'
import { followFile } from './follow-file.ts'
import { type PrintedLines, type Reading, readPrinted } from './printed-lines.ts'

/** Where a companion gets the server's output. */
export interface Source {
  readers: PrintedLines[]
  /** Resolves to the server's address, if it had to be discovered. Rejects if the server did not start. */
  ready: Promise<Target | undefined>
  /** Polls for output from a source that does not push it, such as a log file. */
  poll?(): void
  /** Describes how the source ended, or returns undefined while it is running. */
  ending?(): string | undefined
  close?(): Promise<void>
}

export function followLogs({ logs = [] }: Assignment, reading: Reading): Source {
  const followed = logs.map((path) => {
    const reader = readPrinted('log', reading)
    return { reader, poll: followFile(path, reader.write) }
  })
  return {
    readers: followed.map(({ reader }) => reader),
    ready: Promise.resolve(undefined),
    poll() {
      for (const { poll } of followed) poll()
    },
  }
}

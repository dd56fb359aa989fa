import type { Result } from '../../probes/core/wire.ts'

const MAX_CHANGES = 12
const MAX_PATH_CHARACTERS = 100

export interface Refused {
  /** The latest that was refused for this reason. */
  path: string
  reason: string
  count: number
}

export interface ProxyNotes {
  noteChange(change: string): void
  noteRefusal(refusal: Omit<Refused, 'count'>): void
  /** For an answer that says that the bug is not there, one line on what could have hidden it. */
  bearingOn(result: Result | undefined): string | undefined
  /** One for each reason, so that a stranger's many requests cannot push out a phone's one. */
  refusals(): Refused[]
  /** What was changed in one app says nothing of the next. */
  forgetChanges(): void
}

/** What the proxy has done that a developer would not expect of it. */
export function createProxyNotes(): ProxyNotes {
  const changes = new Set<string>()
  const refusals = new Map<string, Refused>()
  return {
    noteChange(change) {
      if (changes.size < MAX_CHANGES) changes.add(change)
    },
    noteRefusal({ path, reason }) {
      // Anyone can choose a path, and it ends up in a terminal.
      const printable = path.slice(0, MAX_PATH_CHARACTERS).replace(/[^!-~]/g, '?')
      refusals.set(reason, { path: printable, reason, count: (refusals.get(reason)?.count ?? 0) + 1 })
    },
    bearingOn(result) {
      const isBugAbsent = result === 'not_reproduced' || result === 'passed'
      return isBugAbsent && changes.size > 0 ? `The proxy had ${[...changes].join('; ')}.` : undefined
    },
    refusals: () => [...refusals.values()],
    forgetChanges: () => changes.clear(),
  }
}

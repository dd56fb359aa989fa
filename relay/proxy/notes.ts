import type { Result } from '../../probes/core/wire.ts'

const MAX_CHANGES = 12
const MAX_PATH_CHARACTERS = 100

export interface Refused {
  /** The latest request that was refused for this reason. */
  path: string
  reason: string
  count: number
}

export interface ProxyNotes {
  noteChange(change: string): void
  noteRefusal(refusal: Omit<Refused, 'count'>): void
  /**
   * Returns one line about the proxy's changes that could have hidden the bug, but only if `result` says that
   * the bug is absent.
   */
  bearingOn(result: Result | undefined): string | undefined
  /** One entry per reason, so that a flood from a stranger cannot push out a phone's single refusal. */
  refusals(): Refused[]
  /** Call this when the dev server changes, since the notes about the previous app no longer apply. */
  forgetChanges(): void
}

/** Collects the proxy's changes and refusals, which a developer might not expect. */
export function createProxyNotes(): ProxyNotes {
  const changes = new Set<string>()
  const refusals = new Map<string, Refused>()
  return {
    noteChange(change) {
      if (changes.size < MAX_CHANGES) changes.add(change)
    },
    noteRefusal({ path, reason }) {
      // Anyone can choose the path, and it is printed in a terminal.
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

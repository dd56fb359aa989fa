import type { TimedDraft } from './printed-lines.ts'

/** The queue of lines that a companion has read and the relay has not yet received. */
export interface Unsent {
  add(draft: TimedDraft): void
  /** Returns the oldest lines, as many as fit in one call. They stay in the queue until they are confirmed. */
  next(): TimedDraft[]
  confirm(count: number): void
  count(): number
}

/** Only plain lines are rate-limited, so probes and stack traces are kept however much else a server prints. */
const PLAIN_LINES_PER_SECOND = 200
const MAX_DRAFTS = 5000
const CALL_CHARACTERS = 200_000

export function createUnsent(): Unsent {
  const drafts: TimedDraft[] = []
  let second = 0
  let plainLines = 0
  let omitted = 0
  let lost = 0

  function tellOfMissing(): void {
    if (drafts.length >= MAX_DRAFTS) return
    const at = Date.now()
    const data = { server: true, text: `${omitted} more lines were not kept`, lines: omitted }
    if (omitted > 0) drafts.push({ at, kind: 'output', name: 'omitted', data })
    if (lost > 0) drafts.push({ at, kind: 'gap', name: 'server_output', data: { lost } })
    omitted = 0
    lost = 0
  }

  return {
    add(draft) {
      const now = Math.floor(draft.at / 1000)
      if (now > second) plainLines = 0
      second = Math.max(second, now)
      const isPlain = draft.kind === 'output' && !(draft.data as { error?: string }).error
      if (isPlain && (++plainLines > PLAIN_LINES_PER_SECOND || drafts.length >= MAX_DRAFTS / 2)) omitted++
      else if (drafts.length >= MAX_DRAFTS) lost++
      else drafts.push(draft)
    },
    next() {
      tellOfMissing()
      let characters = 0
      const firstOver = drafts.findIndex((draft, index) => {
        characters += JSON.stringify(draft).length
        return index > 0 && characters > CALL_CHARACTERS
      })
      return drafts.slice(0, firstOver < 0 ? undefined : firstOver)
    },
    confirm: (count) => void drafts.splice(0, count),
    count: () => drafts.length + omitted + lost,
  }
}

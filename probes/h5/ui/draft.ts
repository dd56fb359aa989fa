import { parseJson } from '../../core/text.ts'
import type { Enclosures } from '../../core/wire.ts'
import type { CardHost } from './card-host.ts'

const KEPT_MS = 60 * 60 * 1000
/** For this long after an answer, a screenshot can still be added to it. */
const ADD_LATER_MS = 10 * 60 * 1000
const ANSWERED_KEY = 'tapline:answered'

/** What the person has written and attached, and not yet sent. */
export interface Draft {
  /** Identifies the checkpoint that the draft is for, or else the next report. */
  subject: string
  note: string
  images: string[]
  /** When the person opened the card to write the draft. */
  openedAt?: number | undefined
}

/** Drafts survive a reload. Each is shown only on the card that it was written on. */
export interface Drafts {
  current(): Draft
  change(change: Partial<Draft>): void
  /** Returns the attachments for an answer that is being sent, and empties the draft. */
  takeEnclosures(): Enclosures
  hasJustAnswered(): boolean
}

interface Saved<Value> {
  subject: string
  savedAt: number
  value: Value
}

export function createDrafts({ probe, storage }: CardHost): Drafts {
  const { state } = probe.card
  const { now } = probe.clock
  // A checkpoint may interrupt a half-written report, so answers and reports have separate drafts.
  const drafts: Record<string, Draft> = {}
  const checkpoint = (): string | undefined => (state.sending ? undefined : state.card?.attempt)
  const placeOf = (): string => `tapline:draft:${checkpoint() ? 'answer' : 'report'}`

  function read<Value>(key: string, subject: string, keptMs = KEPT_MS): Value | undefined {
    const saved = parseJson<Saved<Value>>(storage.read(key))
    if (saved?.subject === subject && now() - saved.savedAt < keptMs) return saved.value
    storage.remove(key)
    return undefined
  }

  function write(key: string, subject: string, value: unknown): void {
    if (value) storage.write(key, JSON.stringify({ subject, savedAt: now(), value }))
    else storage.remove(key)
  }

  function current(): Draft {
    const place = placeOf()
    const subject = `${state.recording}/${checkpoint() || ''}`
    const known = drafts[place]
    if (known?.subject === subject) return known
    const images = read<string[]>(`${place}:images`, subject) || []
    drafts[place] = { subject, note: '', images, ...read<Partial<Draft>>(place, subject) }
    return drafts[place]
  }

  function change(changed: Partial<Draft>): void {
    const draft = Object.assign(current(), changed)
    const { subject, note, images } = draft
    const isEmpty = !note && images.length === 0
    draft.openedAt = isEmpty ? undefined : draft.openedAt || state.openedAt
    write(placeOf(), subject, !isEmpty && { note, openedAt: draft.openedAt })
    // Images are stored separately, so that they are not rewritten at each keystroke.
    if (changed.images) write(`${placeOf()}:images`, subject, images.length > 0 && images)
  }

  return {
    current,
    change,
    takeEnclosures() {
      const { images, openedAt = state.openedAt } = current()
      change({ note: '', images: [] })
      write(ANSWERED_KEY, `${state.recording}`, true)
      return images.length > 0 ? { images, openedAt } : { openedAt }
    },
    hasJustAnswered: () => !!read(ANSWERED_KEY, `${state.recording}`, ADD_LATER_MS),
  }
}

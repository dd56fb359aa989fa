import type { DeepEntry } from '../deep-buffer.ts'
import type { KeyValueStore } from '../platform.ts'
import type { Probe } from '../probe.ts'
import { doNothing, parseJson } from '../text.ts'
import { entriesUntil, type Serialise } from './backlog.ts'
import type { Release } from './consent.ts'
import type { Page } from './sender.ts'

/** A large asynchronous store on the phone, for entries that are already serialised. It may be slow, or fail. */
export interface Spool {
  add(stream: string, entries: DeepEntry[]): Promise<unknown>
  read(stream: string): Promise<DeepEntry[]>
  /** Removes the entries numbered from `first` to `last`. */
  remove(stream: string, first: number, last: number): Promise<unknown>
}

/** What a page saves in synchronous storage, which can still be written while the page closes. */
export interface SavedPage extends Omit<Page, 'backlog'> {
  recording?: string | undefined
  /** The checkpoint that was open. If the person takes part in it, this page is released too. */
  attempt?: string | undefined
  /** The time up to which the record had been released when the page was saved. */
  until: number
  last: number
  bytes: number
  savedAt: number
  hasLeft: boolean
  /** The entries that may not have reached the spool. */
  tail: DeepEntry[]
}

/** Carries the deep record from one page to the next, during a checkpoint or while a released part is unsent. */
export interface SavedPages {
  saveOwn(release: Release | undefined, isLeaving: boolean): void
  /** The pages that have closed, oldest first. Pages that can never be released are deleted. */
  list(release: Release | undefined): SavedPage[]
  open(saved: SavedPage): Promise<Page>
  remove(stream: string): void
}

interface Options {
  probe: Probe
  storage: KeyValueStore
  spool: Spool | undefined
  serialise: Serialise
}

const PREFIX = 'tapline:deep:'
/** Limits the saved tail, to leave room in storage for the app. */
const TAIL_CHARACTERS = 256 * 1024
/** An entry that is sent within this time is never spooled. */
const SPOOL_AFTER_MS = 400
const PRESUMED_DEAD_MS = 60000

export function releasedUntil(saved: SavedPage, release: Release | undefined): number {
  return release && saved.attempt && release.attempt === saved.attempt ? release.until : saved.until
}

export function createSavedPages({ probe, storage, spool, serialise }: Options): SavedPages {
  const { clock, deep, card } = probe
  const { stream, startedAt } = probe.outbox.own
  /** The numbers of the entries in the spool. A number maps to false while its entry is still being written. */
  const spooled = new Map<number, boolean>()
  let savedAt = 0
  /** A summary of what was saved when the page left, to avoid saving it again. Empty while the page is in use. */
  let leftWith = ''

  function remove(page: string): void {
    storage.remove(PREFIX + page)
    spool?.remove(page, 0, Infinity).catch(doNothing)
  }

  function addToSpool(entries: DeepEntry[]): void {
    for (const entry of entries) {
      serialise(entry, deep)
      spooled.set(entry.n, false)
    }
    const confirm = (): void => {
      for (const { n } of entries) if (spooled.has(n)) spooled.set(n, true)
    }
    spool?.add(stream, entries).then(confirm, doNothing)
  }

  /** Removes sent and dropped entries by range. Their numbers are consecutive, except for snapshots that were kept. */
  function trimSpool(kept: DeepEntry[]): void {
    let first = 1
    for (const n of [...kept.map((entry) => entry.n), deep.last + 1]) {
      let isAny = false
      if (n > first) {
        spooled.forEach((_isWritten, number) => {
          if (number >= first && number < n) isAny = spooled.delete(number)
        })
      }
      if (isAny) spool?.remove(stream, first, n - 1).catch(doNothing)
      first = n + 1
    }
  }

  function tailOf(entries: DeepEntry[]): DeepEntry[] {
    let room = TAIL_CHARACTERS
    return entries.filter((entry) => {
      if (spooled.get(entry.n) || entry.bytes > room) return false
      room -= entry.bytes
      return true
    })
  }

  function saveOwn(release: Release | undefined, isLeaving: boolean): void {
    const now = clock.now()
    const attempt = probe.currentCard()?.attempt ?? (release?.state === 'open' ? release.attempt : undefined)
    const until = release && release.until >= startedAt ? release.until : 0
    const kept = attempt ? deep.entries : entriesUntil(deep, until)
    // This page has returned from the back/forward cache, and another page has meanwhile sent its saved record.
    if (savedAt && !storage.read(PREFIX + stream)) spooled.clear()
    trimSpool(kept)
    const isAwaited = !!attempt || kept.length > 0 || (until > 0 && release?.state !== 'delivered')
    if (!isAwaited) {
      if (savedAt) remove(stream)
      savedAt = 0
      return
    }

    const due = kept.filter(
      ({ n, addedAt }) => !spooled.has(n) && (isLeaving || now - addedAt > SPOOL_AFTER_MS),
    )
    const leaving = isLeaving ? [kept.length, deep.last, until, attempt].join() : ''
    if (due.length > 0) addToSpool(due)
    else if (leaving === leftWith && now - savedAt < PRESUMED_DEAD_MS / 4) return
    leftWith = leaving
    savedAt = now
    const saved: SavedPage = {
      stream,
      startedAt,
      recording: card.state.recording,
      attempt,
      until,
      last: (deep.entries[kept.length]?.n ?? deep.last + 1) - 1,
      bytes: deep.size,
      savedAt,
      hasLeft: isLeaving,
      tail: isLeaving ? tailOf(kept) : [],
    }
    // If the tail does not fit, save the record without it. Its event numbers still reveal the loss.
    if (!storage.write(PREFIX + stream, JSON.stringify(saved)))
      storage.write(PREFIX + stream, JSON.stringify({ ...saved, tail: [] }))
  }

  function list(release: Release | undefined): SavedPage[] {
    const pages: SavedPage[] = []
    for (const key of new Set(storage.keys())) {
      if (!key.startsWith(PREFIX) || key === PREFIX + stream) continue
      const saved = parseJson<SavedPage>(storage.read(key))
      const mayBeOpen = spool && saved && !saved.hasLeft
      if (mayBeOpen && Math.abs(clock.now() - saved.savedAt) < PRESUMED_DEAD_MS) continue
      if (saved && Array.isArray(saved.tail) && mayBeSent(saved, release)) pages.push(saved)
      else remove(key.slice(PREFIX.length))
    }
    pages.sort((a, b) => a.startedAt - b.startedAt)
    keepWithinBound(pages)
    return pages
  }

  function mayBeSent(saved: SavedPage, release: Release | undefined): boolean {
    if (!probe.settings.deepBytes || (saved.recording || card.state.recording) !== card.state.recording)
      return false
    const isOpen = !!saved.attempt && saved.attempt === probe.currentCard()?.attempt
    return isOpen || releasedUntil(saved, release) >= saved.startedAt
  }

  function keepWithinBound(pages: SavedPage[]): void {
    // Without a spool, everything takes up the app's own storage, so the limit is much lower.
    const bound = spool ? probe.settings.deepBytes : TAIL_CHARACTERS
    const sizeOf = (page: SavedPage): number =>
      spool ? page.bytes : page.tail.reduce((sum, entry) => sum + entry.bytes, 0)
    let bytes = pages.reduce((sum, page) => sum + sizeOf(page), 0)
    for (const page of pages) {
      if (bytes <= bound) return
      bytes -= sizeOf(page)
      Object.assign(page, { bytes: 0, tail: [] })
      storage.write(PREFIX + page.stream, JSON.stringify(page))
      spool?.remove(page.stream, 0, Infinity).catch(doNothing)
    }
  }

  function open(saved: SavedPage): Promise<Page> {
    const withSpooled = (found: DeepEntry[]): Page => {
      const byNumber = new Map([...found, ...saved.tail].map((entry) => [entry.n, entry]))
      const entries = Array.from(byNumber.values()).sort((a, b) => a.n - b.n)
      return { ...saved, backlog: { entries, last: saved.last, size: saved.bytes } }
    }
    return Promise.resolve(spool ? spool.read(saved.stream) : []).then(withSpooled, () => withSpooled([]))
  }

  return { saveOwn, list, open, remove }
}

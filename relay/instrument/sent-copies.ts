import { appendFileSync, readFileSync } from 'node:fs'
import { appendFile } from 'node:fs/promises'
import { errorMessage } from '../errors.ts'
import type { TracedScript } from '../model/base/traced-script.ts'
import { PRIVATE_FILE, writeAtomically } from '../store/files.ts'
import { warn } from '../warn.ts'
import type { ScriptCopy } from './instrumenter.ts'
import { createPinnedDigests, type PinnedDigests } from './pinned-digests.ts'

/** Records which copy of each script was sent when. Pages outlive a relay, so the record is also kept in a file. */
export interface SentCopies {
  /** Omit `copy` if the script was sent unchanged. */
  note(url: string, copy: ScriptCopy | undefined): void
  byId(id: string): ScriptCopy | undefined
  /** Returns the first copy sent at or after `time`, or else the last one sent before it. */
  sentFrom(url: string, time: number): ScriptCopy | undefined
  /** Returns the last copy sent at or before `time`. */
  sentBy(url: string, time: number): ScriptCopy | undefined
  table(key: string): TracedScript | undefined
  /** Whether any copy was made from this project file. Undefined until the first copy has been sent. */
  holds(file: string): boolean | undefined
  pinned: PinnedDigests
  /** Flushes pending writes. */
  close(): void
}

/** A period in which every response for a script was the same copy, or was the unchanged script. */
interface Span {
  id?: string | undefined
  from: number
  to: number
}

type Entry = { copy: ScriptCopy } | { url: string; span: Span } | { pin: string }

const MAX_COPIES = 20_000
const MAX_SITES = 500_000
const MAX_URLS = 20_000
const MAX_SPANS = 20
const WRITE_DELAY_MS = 300
const COMPACT_ABOVE_CHARACTERS = 8 * 1024 * 1024

export function openSentCopies(file?: string): SentCopies {
  /** Ordered with the least recently sent first, as is `spans`. */
  const copies = new Map<string, ScriptCopy>()
  const tables = new Map<string, { table: TracedScript; holders: number }>()
  const spans = new Map<string, Span[]>()
  const pins: string[] = []
  const unwritten = new Set<Entry>()
  let sites = 0
  let timer: NodeJS.Timeout | undefined
  let writing = Promise.resolve()

  /** Deduplicates tables by reference counting, since a rebuilt bundle has mostly the same modules. */
  function share(table: TracedScript): TracedScript {
    const shared = tables.get(table.key) ?? { table, holders: 0 }
    if (shared.holders++ === 0) sites += table.sites.length
    tables.set(table.key, shared)
    return shared.table
  }

  function forget(copy: ScriptCopy): void {
    copies.delete(copy.id)
    for (const { key } of copy.tables) {
      const shared = tables.get(key)
      if (shared && --shared.holders === 0 && tables.delete(key)) sites -= shared.table.sites.length
    }
  }

  function addCopy(copy: ScriptCopy): void {
    const known = copies.get(copy.id)
    copies.delete(copy.id)
    copies.set(copy.id, { ...copy, tables: known?.tables ?? copy.tables.map(share) })
    for (const oldest of copies.values()) {
      if (copies.size === 1 || (copies.size <= MAX_COPIES && sites <= MAX_SITES)) break
      forget(oldest)
    }
  }

  function addSpan(url: string, span: Span): void {
    const earlier = (spans.get(url) ?? []).filter(({ from, id }) => from !== span.from || id !== span.id)
    spans.delete(url)
    spans.set(url, [...earlier, span].slice(-MAX_SPANS))
    if (spans.size > MAX_URLS) spans.delete(spans.keys().next().value ?? '')
  }

  function takeUnwritten(): string {
    const text = linesOf([...unwritten])
    unwritten.clear()
    clearTimeout(timer)
    timer = undefined
    return text
  }

  function writeSoon(entry: Entry): void {
    if (!file) return
    unwritten.add(entry)
    timer ??= setTimeout(() => {
      const text = takeUnwritten()
      writing = writing.then(() => appendFile(file, text, { mode: PRIVATE_FILE })).catch(warnUnsaved)
    }, WRITE_DELAY_MS).unref()
  }

  function load(from: string): void {
    const text = readIfThere(from)
    for (const entry of text.split('\n').flatMap(parseEntry)) {
      if ('copy' in entry) addCopy(entry.copy)
      else if ('pin' in entry) pins.push(entry.pin)
      else addSpan(entry.url, entry.span)
    }
    if (text.length < COMPACT_ABOVE_CHARACTERS) return
    const kept: Entry[] = [
      ...Array.from(copies.values(), (copy) => ({ copy })),
      ...[...spans].flatMap(([url, all]) => all.map((span) => ({ url, span }))),
      ...pins.map((pin) => ({ pin })),
    ]
    writeAtomically(from, linesOf(kept))
  }

  try {
    if (file) load(file)
  } catch (error) {
    warnUnsaved(error)
  }
  const copyIn = (span: Span | undefined) => copies.get(span?.id ?? '')

  return {
    note(url, copy) {
      const last = spans.get(url)?.at(-1)
      if (!copy && !last) return
      if (copy && !copies.has(copy.id)) writeSoon({ copy })
      if (copy) addCopy(copy)
      const now = Date.now()
      const span = { id: copy?.id, from: last && last.id === copy?.id ? last.from : now, to: now }
      addSpan(url, span)
      writeSoon({ url, span })
    },
    byId: (id) => copies.get(id),
    sentFrom: (url, time) => copyIn(spans.get(url)?.find(({ to }) => to >= time) ?? spans.get(url)?.at(-1)),
    sentBy: (url, time) => copyIn(spans.get(url)?.findLast(({ from }) => from <= time)),
    table: (key) => tables.get(key)?.table,
    holds: (file) =>
      copies.size > 0 ? [...copies.values()].some(({ files }) => files.includes(file)) : undefined,
    pinned: createPinnedDigests(pins, (pin) => writeSoon({ pin })),
    close() {
      try {
        if (file && unwritten.size > 0) appendFileSync(file, takeUnwritten(), { mode: PRIVATE_FILE })
      } catch (error) {
        warnUnsaved(error)
      }
    },
  }
}

/** Each entry begins with a line break, so an entry that a crash cut short does not spoil the next. */
function linesOf(entries: Entry[]): string {
  return entries.map((entry) => `\n${JSON.stringify(entry)}`).join('')
}

function parseEntry(line: string): Entry[] {
  try {
    return [JSON.parse(line)]
  } catch {
    return []
  }
}

function readIfThere(file: string): string {
  try {
    return readFileSync(file, 'utf8')
  } catch {
    return ''
  }
}

function warnUnsaved(error: unknown): void {
  warn('After a restart, open pages may have to be reloaded for their calls to be named', errorMessage(error))
}

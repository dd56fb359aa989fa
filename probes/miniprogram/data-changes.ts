import type { ScreenChange } from '../core/screen-wire.ts'
import type { DataLine } from './data-lines.ts'

export interface DataChanges {
  /** Returns undefined if there is nothing to report. The texts are not shortened, and still need `maskShown`. */
  between(before: DataLine[], after: DataLine[], t: number): ScreenChange | undefined
  noteAct(t: number): void
}

type Setting = NonNullable<ScreenChange['set']>[number]

const LISTED = 3
/** A value that changes this often by itself, with gaps of at most `restMs`, is taken for a clock or the like. */
const RESTLESS = { changes: 4, restMs: 3000 }
const PROMPTED_MS = 300
const LOOKS_WRONG = /NaN|undefined|\[object /

function byId(lines: DataLine[]): Map<string, DataLine> {
  return new Map(lines.map((line) => [line.id, line]))
}

/** Removes texts that only moved. Taro makes new nodes for old texts, and a list that shifts gives its texts new keys. */
function without(texts: string[], others: string[]): string[] {
  const known = new Set(others)
  return texts.filter((text) => !known.has(text))
}

/**
 * Ranks values that look wrong first, then changed, added and removed values. Within a group, shorter paths come first.
 */
function rankOf([path, from, to]: Setting): number {
  const group = [LOOKS_WRONG.test(to || ''), !!from && !!to, !!to, true].indexOf(true)
  return group * 100 + path.split(/[.[]/).length
}

export function createDataChanges(): DataChanges {
  const runs = new Map<string, { count: number; at: number }>()
  let actedAt = 0

  /** Returns how many times in a row the value has changed without a tap to cause it. */
  function countChange(id: string, t: number): number {
    const count = (runs.get(id)?.count || 0) + 1
    if (t - actedAt < PROMPTED_MS && count <= RESTLESS.changes) runs.delete(id)
    else runs.set(id, { count, at: t })
    return runs.get(id)?.count || 0
  }

  function between(before: DataLine[], after: DataLine[], t: number): ScreenChange | undefined {
    runs.forEach(({ at }, id) => void (t - at > RESTLESS.restMs && runs.delete(id)))
    const earlier = byId(before)
    const later = byId(after)
    const set: Setting[] = []
    const changed: [string, string][] = []
    const restless: string[] = []
    const added: string[] = []
    const removed: string[] = []
    for (const { id, path, text } of after) {
      const from = earlier.get(id)?.text
      if (from === text) continue
      const count = from === undefined ? 0 : countChange(id, t)
      if (count === RESTLESS.changes) restless.push(path || text)
      if (count >= RESTLESS.changes) continue
      if (path) set.push([path, from ?? null, text])
      else if (from === undefined) added.push(text)
      // Skip duplicates, because uni-app has a key for each use of a value in its template.
      else if (!changed.some(([was, is]) => was === from && is === text)) changed.push([from, text])
    }
    for (const { id, path, text } of before) {
      if (later.has(id)) continue
      if (!path) removed.push(text)
      // Do not report an empty value as removed, as when a list gets its first item.
      else if (!/^(\[\]|\{\}|null)$/.test(text)) set.push([path, text, null])
    }
    const ranked = set.map((one, index) => ({ one, place: rankOf(one) + index / set.length }))
    const lists: Record<string, unknown[]> = {
      set: ranked.sort((a, b) => a.place - b.place).map(({ one }) => one),
      changed,
      appeared: without(added, removed),
      gone: without(removed, added),
      restless,
    }
    const change: Record<string, unknown> = {}
    const more: Record<string, number> = {}
    for (const name of Object.keys(lists)) {
      const list = lists[name] as unknown[]
      if (list.length > 0) change[name] = list.slice(0, LISTED)
      if (list.length > LISTED) more[name] = list.length - LISTED
    }
    return Object.keys(change).length > 0 ? { ...change, more } : undefined
  }

  return {
    between,
    noteAct(t) {
      actedAt = t
    },
  }
}

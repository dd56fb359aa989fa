import { borrows } from '../../model/attempt.ts'
import { kindNamed } from '../../model/line.ts'
import type { Overview } from '../../operations/viewer.ts'
import type { Row } from '../../text/row.ts'
import { isFiltered, type ViewState } from './view-state.ts'

export type Attempt = Overview['attempts'][number]
type Filter = 'attempt' | 'device' | 'kind' | 'hypothesis' | 'q'

/** An attempt, or a period outside any attempt. */
export interface Group {
  key: string
  attempt?: string | undefined
  /** How many rows the group has, listed or not. Rows that it shares with another attempt count too. */
  size: number
  /** The other attempts under which some of this group's evidence is listed. */
  sharedWith: Set<string>
  start: number
  end: number
  /** The rows that pass the filters, in the order that they happened. */
  listed: RowItem[]
  /** The group's errors, loops and gaps within the chosen attempt and device, in the same order. */
  troubles: RowItem[]
}

/** A group's heading, or one of its rows. */
export interface Item {
  /** A request keeps its key when it ends, so its row keeps its position and the focus. */
  key: string | number
  group: Group
  row?: Row
}
type RowItem = Required<Item>

export interface Listing {
  items: Item[]
  /** How many of the items are rows. */
  shown: number
  /** Within the chosen attempt and device. */
  kindCounts: Map<string, number>
  hypotheses: string[]
  /** The row that stands for a line. For an unfinished request that has since ended, this is the later line's row. */
  rowAt(seq: number | undefined): Row | undefined
  firstTrouble(test: (row: Row) => boolean): Row | undefined
  filtersHiding(row: Row): Filter[]
}

/** These `attempt` lines get no row, because the attempt's heading shows the same. */
const TOLD_BY_HEADING = new Set(['opened', 'code', 'seen', 'started', 'answered', 'closed'])

function hasRow({ kind, name }: Row): boolean {
  if (kind === 'deep') return name === 'lost'
  if (kind === 'film') return name === 'hole'
  if (kind === 'replay') return false
  return !(kind === 'attempt' && TOLD_BY_HEADING.has(name)) && !(kind === 'device' && name === 'updated')
}

function isTrouble({ tone, kind }: Row): boolean {
  return tone === 'error' || kind === 'loop' || kind === 'gap'
}

function hypothesesIn(row: Row): string[] {
  return row.hypothesis?.split(/[,\s]+|(?<=\d)(?=H)/).filter(Boolean) ?? []
}

/** Binary search for the index of the first entry for which `isBefore` is false. */
function bisect<Entry>(sorted: Entry[], isBefore: (entry: Entry) => boolean): number {
  let low = 0
  let high = sorted.length
  while (low < high) {
    const middle = (low + high) >> 1
    if (isBefore(sorted[middle] as Entry)) low = middle + 1
    else high = middle
  }
  return low
}

function placeIn(items: RowItem[], { at, seq }: Row): number {
  return bisect(items, ({ row }) => (row.at - at || row.seq - seq) < 0)
}

/** A cache key that changes only when rows may have to be regrouped. */
export function groupingKey(attempts: Attempt[]): string {
  return JSON.stringify(attempts.map(({ id, answer, servers }) => [id, answer && servers]))
}

interface Grouping {
  groups: Group[]
  /** A row is listed only once. If several attempts share it, it goes under the chosen attempt, or else the first. */
  groupOf(row: Row): Group
  borrowersOf(row: Row): Group[]
}

function createGroups(attempts: Attempt[], chosen: string | undefined): Grouping {
  const newGroup = (key: string, attempt?: string): Group => ({
    key,
    attempt,
    size: 0,
    sharedWith: new Set(),
    start: Infinity,
    end: -Infinity,
    listed: [],
    troubles: [],
  })
  // Each attempt is followed by what happened between it and the next.
  const groups = [
    newGroup('start'),
    ...attempts.flatMap(({ id }) => [newGroup(id, id), newGroup(`after ${id}`)]),
  ]
  const byId = new Map(groups.map((group) => [group.attempt, group]))
  const borrowing = attempts.filter(({ lookback, servers }) => lookback || servers)
  function borrowersOf(row: Row): Group[] {
    if (!kindNamed(row.kind)?.isEvidence) return []
    return borrowing
      .filter((attempt) => borrows(attempt, row, !!row.enclosed))
      .map(({ id }) => byId.get(id) as Group)
  }
  function groupOf(row: Row): Group {
    const borrowers = borrowersOf(row)
    const isEarlier = ({ openedSeq, openedAt }: Attempt): boolean =>
      row.deep ? openedAt <= row.at : openedSeq <= row.seq
    const own = row.attempt ? byId.get(row.attempt) : borrowers[0]
    return (
      borrowers.find(({ attempt }) => attempt === chosen) ??
      own ??
      (groups[2 * bisect(attempts, isEarlier)] as Group)
    )
  }
  return { groups, groupOf, borrowersOf }
}

/**
 * Returns a function that groups and filters `rows`, which may grow. Each call processes only the new rows,
 * up to the given `seq`. `found` holds the lines whose payload matches the search.
 */
export function createLister(
  rows: Row[],
  attempts: Attempt[],
  viewState: ViewState,
  found: Set<number> | undefined,
): (upTo: number) => Listing {
  const { groups, groupOf, borrowersOf } = createGroups(attempts, viewState.attempt)
  const { attempt, device, hypothesis } = viewState
  const kinds = viewState.kind?.split(',')
  const text = viewState.q?.toLowerCase()
  const passes: Record<Filter, (row: Row) => boolean> = {
    attempt: (row) => !attempt || groupOf(row).attempt === attempt,
    device: (row) => !device || row.device === device,
    kind: (row) => !kinds || kinds.includes(row.kind),
    hypothesis: (row) => !hypothesis || hypothesesIn(row).includes(hypothesis),
    q: (row) =>
      !text || !!found?.has(row.seq) || `${row.text} ${row.place ?? ''}`.toLowerCase().includes(text),
  }
  const kindCounts = new Map<string, number>()
  const hypotheses = new Set<string>()
  const lastOfRequest = new Map<string, Row>()
  let taken = 0

  /** Returns the lists that the row belongs in, and adds `change` to the counts that include the row. */
  function listsFor(row: Row, group: Group, change: 1 | -1): RowItem[][] {
    group.size += change
    for (const borrower of borrowersOf(row)) {
      if (borrower === group) continue
      borrower.size += change
      borrower.sharedWith.add(group.key)
    }
    if (!passes.attempt(row) || !passes.device(row)) return []
    kindCounts.set(row.kind, (kindCounts.get(row.kind) ?? 0) + change)
    const lists = isTrouble(row) ? [group.troubles] : []
    if (passes.kind(row) && passes.hypothesis(row) && passes.q(row)) lists.push(group.listed)
    return lists
  }

  function remove(row: Row): void {
    for (const list of listsFor(row, groupOf(row), -1)) list.splice(placeIn(list, row), 1)
  }

  function add(row: Row): void {
    if (row.request) {
      const superseded = lastOfRequest.get(row.request)
      if (superseded) remove(superseded)
      lastOfRequest.set(row.request, row)
    }
    const group = groupOf(row)
    group.start = Math.min(group.start, row.at)
    group.end = Math.max(group.end, row.at + (row.ms ?? 0))
    for (const id of hypothesesIn(row)) hypotheses.add(id)
    const item = { key: row.request ?? row.seq, group, row }
    for (const list of listsFor(row, group, 1)) list.splice(placeIn(list, row), 0, item)
  }

  function itemsOf(group: Group): Item[][] {
    const isHeaded = group.listed.length > 0 || (!!group.attempt && !isFiltered(viewState))
    return isHeaded && attempts.length > 0 ? [[{ key: group.key, group }], group.listed] : [group.listed]
  }

  function rowAt(seq: number | undefined): Row | undefined {
    const row = seq ? rows[bisect(rows, (other) => other.seq < seq)] : undefined
    if (!row || row.seq !== seq) return undefined
    return (row.request && lastOfRequest.get(row.request)) || row
  }

  function firstTrouble(test: (row: Row) => boolean): Row | undefined {
    for (const { troubles } of groups) for (const { row } of troubles) if (test(row)) return row
    return undefined
  }

  return (upTo) => {
    for (let row = rows[taken]; row && row.seq <= upTo; row = rows[++taken]) if (hasRow(row)) add(row)
    return {
      // Unlike `flat`, `concat` copies whole arrays at once.
      items: ([] as Item[]).concat(...groups.flatMap(itemsOf)),
      shown: groups.reduce((sum, { listed }) => sum + listed.length, 0),
      kindCounts,
      hypotheses: [...hypotheses].sort(),
      rowAt,
      firstTrouble,
      filtersHiding: (row) => (Object.keys(passes) as Filter[]).filter((filter) => !passes[filter](row)),
    }
  }
}

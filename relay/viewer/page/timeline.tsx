import type { JSX } from 'preact'
import { useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks'
import type { Overview } from '../../operations/viewer.ts'
import type { Row } from '../../text/row.ts'
import { EventList } from './event-list.tsx'
import { Filters } from './filters.tsx'
import { focusEvents } from './focus.ts'
import { createLister, groupingKey } from './listing.ts'
import { Empty } from './parts.tsx'
import { Player } from './player.tsx'
import type { Footage } from './use-film.ts'
import { MAX_ROWS, usePayloadSearch } from './use-rows.ts'
import { type Go, isFiltered, NO_FILTERS, type ViewState } from './view-state.ts'
import { count } from './words.ts'

interface Props {
  overview: Overview
  footage: Footage
  rows: Row[]
  isLoading: boolean
  viewState: ViewState
  go: Go
}

const JUMPS = [
  { label: 'First error', key: 'e', tone: 'bad', test: (row: Row) => row.tone === 'error' },
  { label: 'First loop', key: 'l', tone: 'warn', test: (row: Row) => row.kind === 'loop' },
  { label: 'First gap', key: 'g', tone: 'warn', test: (row: Row) => row.kind === 'gap' },
]

/** The keys that move within the list also move the focus into it, unless something else handles them. */
function isIntoList({ key, target, defaultPrevented }: KeyboardEvent): boolean {
  return !defaultPrevented && (key === 'j' || (key === 'ArrowDown' && !(target as Element).closest('.side')))
}

export function Timeline({ overview, footage, rows, isLoading, viewState, go }: Props): JSX.Element {
  const { id, attempts, events } = overview
  const { q, kind, device, hypothesis, attempt } = viewState
  const lastSeq = rows.at(-1)?.seq ?? 0
  const search = usePayloadSearch(id, q, lastSeq)
  const found = search?.found
  const listUpTo = useMemo(
    () => createLister(rows, attempts, viewState, found),
    [rows, groupingKey(attempts), found, q, kind, device, hypothesis, attempt],
  )
  // Each row is filtered only once, so hold a row back until the search has covered it.
  const upTo = Math.min(lastSeq, search?.upTo ?? lastSeq)
  const listing = useMemo(() => listUpTo(upTo), [listUpTo, upTo])
  const { items, shown, rowAt } = listing
  const jumps = useMemo(
    () =>
      JUMPS.flatMap((jump) => {
        const row = listing.firstTrouble(jump.test)
        return row ? { ...jump, seq: row.seq } : []
      }),
    [listing],
  )
  const [wanted, setWanted] = useState(viewState.event ? { seq: Number(viewState.event) } : undefined)
  const [choice, setChoice] = useState<{ row: Row }>()
  const [reached, setReached] = useState<number>()
  // Forget the chosen row when the attempt filter changes. A jump that clears the filter chooses its row afterwards.
  useLayoutEffect(() => () => setChoice(undefined), [attempt])

  function jumpTo(seq: number): void {
    const row = rowAt(seq)
    const cleared = row ? listing.filtersHiding(row).map((filter) => [filter, '']) : []
    go({ ...Object.fromEntries(cleared), event: String(seq) })
    setWanted({ seq })
  }

  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      if (
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        (event.target as Element).closest('input:not([type=range]),textarea,select,dialog')
      )
        return
      const jump = jumps.find(({ key }) => key === event.key)
      if (jump) jumpTo(jump.seq)
      else if (isIntoList(event)) focusEvents(event)
      else if (event.key === '/') document.querySelector<HTMLElement>('[type=search]')?.focus()
      else return
      event.preventDefault()
    }
    addEventListener('keydown', onKey)
    return () => removeEventListener('keydown', onKey)
  })

  function whyEmpty(): JSX.Element {
    if (isLoading) return <Empty title="Loading…" />
    if (q && !found) return <Empty title="Searching…" />
    if (isFiltered(viewState))
      return (
        <Empty title="No events match">
          <button type="button" onClick={() => go(NO_FILTERS)}>
            Clear the filters
          </button>
        </Empty>
      )
    return (
      <Empty title="Nothing was recorded yet">
        <p>
          Events appear here as they happen. <code>tapline start</code> gives a link for the phone.
        </p>
      </Empty>
    )
  }

  return (
    <>
      <section class="timeline" aria-label="Timeline">
        <Filters overview={overview} listing={listing} viewState={viewState} go={go}>
          {jumps.map(({ label, key, tone, seq }) => (
            <button
              key={key}
              type="button"
              class={`jump ${tone}`}
              aria-keyshortcuts={key}
              onClick={() => jumpTo(seq)}
            >
              {label}
            </button>
          ))}
        </Filters>
        {items.length > 0 ? (
          <EventList
            overview={overview}
            listing={listing}
            wanted={wanted}
            jumpTo={jumpTo}
            reached={reached}
            onChosen={(row) => setChoice({ row })}
            onArrived={() => setWanted(undefined)}
            selected={rowAt(Number(viewState.event))?.seq ?? 0}
            select={(seq) => go({ event: seq ? String(seq) : '' })}
          />
        ) : (
          whyEmpty()
        )}
        <footer>
          <span>
            {isLoading
              ? `Loading ${rows.length.toLocaleString('en')} of ${count(events, 'event')}…`
              : `${count(shown, 'event')} ${isFiltered(viewState) ? 'found' : 'listed'}`}
            {events > MAX_ROWS &&
              `, of the latest ${rows.length.toLocaleString('en')}. Read earlier ones with tapline logs.`}
          </span>
          <span class="keys">
            <kbd>↑</kbd>
            <kbd>↓</kbd> move <kbd>Enter</kbd> open <kbd>/</kbd> search <kbd>e</kbd> first error
          </span>
        </footer>
      </section>
      {footage.attempts.length > 0 && (
        <Player
          overview={overview}
          footage={footage}
          listing={listing}
          filter={attempt}
          choice={choice}
          onReached={setReached}
        />
      )}
    </>
  )
}

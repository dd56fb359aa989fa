import type { JSX } from 'preact'
import { useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks'
import type { Film } from '../../model/film/film.ts'
import { timeAfter } from '../../model/screen.ts'
import type { Overview } from '../../operations/viewer.ts'
import { clip } from '../../plain.ts'
import type { Row } from '../../text/row.ts'
import type { Listing } from './listing.ts'
import { Phone } from './phone.tsx'
import { Controls, IconButton } from './player-controls.tsx'
import { type Footage, useFilm } from './use-film.ts'
import { usePlayback } from './use-playback.ts'

interface Props {
  overview: Overview
  footage: Footage
  listing: Listing
  /** The attempt that the timeline is filtered by. */
  filter: string | undefined
  /** A new object each time that the reader goes to a row. */
  choice: { row: Row } | undefined
  /**
   * Called with the row that the film has reached,
   * or with undefined while the film shows the row that the reader chose.
   */
  onReached(seq: number | undefined): void
}

/** A row outside any attempt appears in the next attempt's film, if its page was already open. */
function attemptOf({ attempts }: Overview, filmed: string[], row: Row): string | undefined {
  if (row.attempt && filmed.includes(row.attempt)) return row.attempt
  return attempts.find(
    ({ id, answer, cancelledAt }) => filmed.includes(id) && row.at <= (answer?.at ?? cancelledAt ?? Infinity),
  )?.id
}

/** The screen, beside the timeline. */
export function Player(props: Props): JSX.Element {
  const { overview, footage, filter, choice } = props
  const [isShown, setShown] = useState(true)
  const usual = footage.attempts.find((id) => id === filter) ?? (footage.attempts.at(-1) as string)
  const ofChoice = choice && attemptOf(overview, footage.attempts, choice.row)
  const attempt = ofChoice ?? usual
  const device = overview.devices.length > 1 ? choice?.row.device : undefined
  return (
    <aside class={`player ${isShown ? '' : 'folded'}`} aria-label="Screen">
      <div class="top">
        {isShown && <h2>What the person saw</h2>}
        <button type="button" class="quiet" aria-expanded={isShown} onClick={() => setShown(!isShown)}>
          {isShown ? 'Hide' : 'Show the screen'}
        </button>
      </div>
      {isShown && <Loaded {...props} attempt={attempt} device={device} isAfterFilm={!!choice && !ofChoice} />}
    </aside>
  )
}

interface LoadedProps extends Props {
  attempt: string
  device: string | undefined
  isAfterFilm: boolean
}

function Loaded(props: LoadedProps): JSX.Element {
  const { overview, attempt, device, footage } = props
  const film = useFilm(overview.id, attempt, device, footage)
  if (film) return <Playing key={`${attempt} ${film.device}`} {...props} film={film} />
  return (
    <p class="empty facts" role="status">
      {film === null ? `This device’s screen was not recorded in ${clip(attempt, 20)}.` : 'Loading…'}
    </p>
  )
}

function Playing({
  overview,
  listing,
  choice,
  onReached,
  film,
  isAfterFilm,
}: LoadedProps & { film: Film }): JSX.Element {
  const playback = usePlayback(film)
  const { at, from, isPlaying, seek } = playback
  const rows = useMemo(
    () =>
      listing.items
        .flatMap(({ row }) => (row && row.at >= from && row.at <= film.to ? row : []))
        .filter(({ device }) => !device || device === film.device)
        .sort((a, b) => a.at - b.at || a.seq - b.seq),
    [listing, film, from],
  )
  // Several rows may share a moment, so remember which row was asked for.
  const [asked, setAsked] = useState<{ row: Row; at: number }>()
  function goTo(row: Row | undefined): void {
    if (!row) return
    const moment = Math.min(timeAfter(row), film.to)
    setAsked({ row, at: moment })
    seek(moment)
  }
  useLayoutEffect(() => goTo(choice?.row), [choice])

  const isAsked = !isPlaying && asked?.at === at
  const current = isAsked ? asked.row : rows.findLast((row) => row.at <= at)
  const start = useMemo(() => {
    const near = current ?? rows[0]
    return near && listing.items.find(({ row }) => row === near)?.group.start
  }, [listing, rows, current])
  const isResting = !isAsked && !isPlaying && at >= film.to
  const reached = isResting || (isAsked && current === choice?.row) ? undefined : current?.seq
  useEffect(() => {
    onReached(reached)
    return () => onReached(undefined)
  }, [reached])

  function step(by: 1 | -1): void {
    const index = current ? rows.indexOf(current) : -1
    goTo(rows[(index < 0 ? rows.findLastIndex((row) => row.at <= at) : index) + by])
  }

  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const isTyping = (event.target as Element).closest('input:not([type=range]),textarea,select,dialog')
      if (event.ctrlKey || event.metaKey || event.altKey || isTyping) return
      if (event.key === 'p') playback.toggle()
      else if (event.key === ',' || event.key === '.') step(event.key === '.' ? 1 : -1)
    }
    addEventListener('keydown', onKey)
    return () => removeEventListener('keydown', onKey)
  })

  const isAnswered = overview.attempts.some(({ id, answer }) => id === film.attempt && answer)
  const end = isAnswered ? 'At the answer' : 'The last picture'
  const isAtEnd = isResting || (isAsked && isAfterFilm && current === choice?.row)
  const phone = overview.devices.find(({ id }) => id === film.device)?.name ?? ''
  return (
    <>
      <Phone film={film} at={at} isPlaying={isPlaying} />
      <div class="deck">
        <p class="caption mono" data-kind={isAtEnd ? '' : current?.kind}>
          {isAtEnd && `${end}${isResting ? '' : '. Nothing later was recorded.'}`}
          {!isAtEnd && current && (
            <>
              <span class="kind">{clip(current.kind, 16)}</span> {current.text}
            </>
          )}
        </p>
        <Controls
          film={film}
          playback={playback}
          start={start}
          rows={rows}
          shortcut="p"
          before={<IconButton icon="previous" label="Previous event" shortcut="," onClick={() => step(-1)} />}
          after={<IconButton icon="next" label="Next event" shortcut="." onClick={() => step(1)} />}
        />
        <p class="facts">{clip(`${film.attempt} · ${phone}`, 80)}</p>
      </div>
    </>
  )
}

import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Film } from '../../model/film/film.ts'
import type { Overview, SideBySide } from '../../operations/viewer.ts'
import { clip } from '../../plain.ts'
import { Pill } from './parts.tsx'
import { Phone } from './phone.tsx'
import { Controls } from './player-controls.tsx'
import { type Footage, useFilm } from './use-film.ts'
import { usePlayback } from './use-playback.ts'
import { count, resultLabel } from './words.ts'

interface Props {
  overview: Overview
  footage: Footage
  a: string
  b: string
  comparison: SideBySide | undefined
}

const MAX_TEXTS = 5

/** The screens of two attempts, each at its answer until it is played. */
export function Screens({ overview, footage, a, b, comparison }: Props): JSX.Element | null {
  const [plays, setPlays] = useState(0)
  if (!footage.attempts.includes(a) && !footage.attempts.includes(b)) return null
  const shared = { overview, footage, plays }
  const [startA, startB] = comparison?.columns.map(({ rows }) => rows[0]?.at) ?? []
  return (
    <div class="card screens">
      <Side {...shared} label="Before" attempt={a} start={startA} />
      <button type="button" class="both" onClick={() => setPlays(plays + 1)}>
        Play both
      </button>
      <Side {...shared} label="After" attempt={b} start={startB} />
      <OnlyHere label="Only before" texts={comparison?.screen?.onlyA} />
      <OnlyHere label="Only after" texts={comparison?.screen?.onlyB} />
    </div>
  )
}

/** Lists the text that only this screen had at its answer, because that is hard to spot in two small pictures. */
function OnlyHere({ label, texts = [] }: { label: string; texts: string[] | undefined }): JSX.Element {
  if (texts.length === 0) return <div class="only" />
  return (
    <div class="only">
      <p class="facts">{label}, at the answer</p>
      <ul class="mono">
        {texts.slice(0, MAX_TEXTS).map((text) => (
          <li key={text}>{clip(text, 120)}</li>
        ))}
      </ul>
      {texts.length > MAX_TEXTS && <p class="facts">and {count(texts.length - MAX_TEXTS, 'more line')}</p>}
    </div>
  )
}

interface SideProps extends Pick<Props, 'overview' | 'footage'> {
  label: string
  attempt: string
  start: number | undefined
  /** How many times "Play both" has been clicked. */
  plays: number
}

function Side({ overview, footage, label, attempt, start, plays }: SideProps): JSX.Element {
  const film = useFilm(overview.id, attempt, undefined, footage)
  const result = overview.attempts.find(({ id }) => id === attempt)?.answer?.result
  return (
    <figure>
      <figcaption>
        <strong>{label}</strong> <span class="facts">{clip(attempt, 20)}</span>
        {result && <Pill word={result} label={resultLabel(result)} />}
      </figcaption>
      {film ? (
        <Playing key={attempt} film={film} start={start} plays={plays} />
      ) : (
        <p class="empty facts">{film === null ? 'The screen was not recorded.' : 'Loading…'}</p>
      )}
    </figure>
  )
}

function Playing({ film, start, plays }: Pick<SideProps, 'start' | 'plays'> & { film: Film }): JSX.Element {
  const playback = usePlayback(film)
  const [playsAtFirst] = useState(plays)
  useEffect(() => {
    if (plays > playsAtFirst) playback.play()
  }, [plays])
  return (
    <>
      <Phone film={film} at={playback.at} isPlaying={playback.isPlaying} />
      <Controls film={film} playback={playback} start={start} />
    </>
  )
}

import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Film } from '../../model/film/film.ts'
import type { Overview } from '../../operations/viewer.ts'
import { clip } from '../../plain.ts'
import { Pill } from './parts.tsx'
import { Phone } from './phone.tsx'
import { Controls } from './player-controls.tsx'
import { type Footage, useFilm } from './use-film.ts'
import { usePlayback } from './use-playback.ts'
import { resultLabel } from './words.ts'

interface Props {
  overview: Overview
  footage: Footage
  a: string
  b: string
}

/** The screens of two attempts, each at its answer until it is played. */
export function Screens({ overview, footage, a, b }: Props): JSX.Element | null {
  const [plays, setPlays] = useState(0)
  if (!footage.attempts.includes(a) && !footage.attempts.includes(b)) return null
  const shared = { overview, footage, plays }
  return (
    <div class="card screens">
      <Side {...shared} label="Before" attempt={a} />
      <button type="button" class="both" onClick={() => setPlays(plays + 1)}>
        Play both
      </button>
      <Side {...shared} label="After" attempt={b} />
    </div>
  )
}

interface SideProps extends Pick<Props, 'overview' | 'footage'> {
  label: string
  attempt: string
  /** How often both have been started. */
  plays: number
}

function Side({ overview, footage, label, attempt, plays }: SideProps): JSX.Element {
  const film = useFilm(overview.id, attempt, undefined, footage)
  const result = overview.attempts.find(({ id }) => id === attempt)?.answer?.result
  return (
    <figure>
      <figcaption>
        <strong>{label}</strong> <span class="facts">{clip(attempt, 20)}</span>
        {result && <Pill word={result} label={resultLabel(result)} />}
      </figcaption>
      {film ? (
        <Playing key={attempt} film={film} plays={plays} />
      ) : (
        <p class="empty facts">{film === null ? 'The screen was not recorded.' : 'Loading…'}</p>
      )}
    </figure>
  )
}

function Playing({ film, plays }: { film: Film; plays: number }): JSX.Element {
  const playback = usePlayback(film)
  const [playsAtFirst] = useState(plays)
  useEffect(() => {
    if (plays > playsAtFirst) playback.play()
  }, [plays])
  return (
    <>
      <Phone film={film} at={playback.at} isPlaying={playback.isPlaying} />
      <Controls film={film} playback={playback} />
    </>
  )
}

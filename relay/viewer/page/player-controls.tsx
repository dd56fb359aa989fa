import type { ComponentChildren, JSX } from 'preact'
import type { Film } from '../../model/film/film.ts'
import type { Row } from '../../text/row.ts'
import type { Playback } from './use-playback.ts'
import { offsetText } from './words.ts'

const ICONS = {
  play: 'M5 2.5v11l9-5.5z',
  pause: 'M4 3h3v10H4zM9 3h3v10H9z',
  previous: 'M3 3h2v10H3zM13 3v10L6 8z',
  next: 'M11 3h2v10h-2zM3 3v10l7-5z',
}
const MAX_NOTCHES = 200
const KEY_STEPS_MS: Record<string, number> = {
  ArrowLeft: -100,
  ArrowRight: 100,
  ArrowDown: -100,
  ArrowUp: 100,
}

interface IconButtonProps {
  icon: keyof typeof ICONS
  label: string
  shortcut?: string | undefined
  onClick(): void
}

export function IconButton({ icon, label, shortcut, onClick }: IconButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class={`icon ${icon === 'play' || icon === 'pause' ? 'primary' : ''}`}
      aria-label={label}
      aria-keyshortcuts={shortcut}
      title={shortcut ? `${label} (${shortcut})` : label}
      onClick={onClick}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  )
}

interface Props {
  film: Film
  playback: Playback
  /** The time that the clock counts from, so that it agrees with the rows beside the player. */
  start: number | undefined
  /** The errors and screen changes among these rows are marked on the bar. */
  rows?: Row[]
  shortcut?: string
  /** The buttons on either side of Play. */
  before?: ComponentChildren
  after?: ComponentChildren
}

export function Controls({ film, playback, start, rows = [], shortcut, before, after }: Props): JSX.Element {
  const { at, from, isPlaying, speed, seek } = playback
  const clock = offsetText(at - (start ?? from))
  const length = Math.max(1, film.to - from)
  const share = (time: number): string => `${(100 * Math.max(0, time - from)) / length}%`
  const notches = [
    ...film.gestures.map(({ at }) => ({ at, kind: 'touch' })),
    ...rows.flatMap(({ at, kind, tone }) => {
      if (tone === 'error') return { at, kind: 'error' }
      return kind === 'screen' ? { at, kind } : []
    }),
  ].filter((notch) => notch.at >= from && notch.at <= film.to)

  /** Arrow keys seek by 100 ms, because the range input's own step is only 1 ms. */
  function onKeyDown(event: KeyboardEvent): void {
    const step = KEY_STEPS_MS[event.key]
    if (!step) return
    event.preventDefault()
    seek(Math.max(from, at + step))
  }

  return (
    <div class="controls">
      <div class="scrubber">
        <div class="rail">
          <span class="played" style={{ width: share(at) }} />
          {film.cuts.map(
            ({ at: since, hole }, index) =>
              hole && (
                <span
                  key={index}
                  class="gap"
                  style={{
                    left: share(since),
                    right: `calc(100% - ${share(film.cuts[index + 1]?.at ?? film.to)})`,
                  }}
                />
              ),
          )}
          {notches.slice(-MAX_NOTCHES).map((notch, index) => (
            <span key={index} class="notch" data-kind={notch.kind} style={{ left: share(notch.at) }} />
          ))}
        </div>
        <input
          type="range"
          aria-label={`Time in ${film.attempt}`}
          aria-valuetext={`${clock} seconds`}
          max={Math.ceil(length)}
          value={Math.ceil(at - from)}
          onInput={(event) => seek(from + event.currentTarget.valueAsNumber)}
          onKeyDown={onKeyDown}
        />
      </div>
      <div class="buttons">
        <span class="clock mono">{clock}</span>
        {before}
        <IconButton
          icon={isPlaying ? 'pause' : 'play'}
          label={isPlaying ? 'Pause' : 'Play'}
          shortcut={shortcut}
          onClick={playback.toggle}
        />
        {after}
        <button type="button" class="speed" aria-label={`Speed: ${speed}×`} onClick={playback.changeSpeed}>
          {speed}×
        </button>
      </div>
    </div>
  )
}

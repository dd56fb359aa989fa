import { useEffect, useMemo, useState } from 'preact/hooks'
import { endOfGesture, type Film } from '../../model/film/film.ts'

const SPEEDS = [1, 2, 0.25, 0.5]
/** Playback skips idle periods, but keeps this much at each end. */
const IDLE_MS = 1500

export interface Playback {
  at: number
  /** Where the bar begins. It extends to before the attempt once an earlier moment has been shown. */
  from: number
  isPlaying: boolean
  speed: number
  seek(at: number): void
  play(): void
  toggle(): void
  changeSpeed(): void
}

function busyTimes({ shots, cuts, gestures, to }: Film): number[] {
  const events = [...shots.flatMap((shot) => shot.events), ...cuts, ...gestures]
  return [...events.map(({ at }) => at), ...gestures.map(endOfGesture), to].sort((a, b) => a - b)
}

function pastIdle(at: number, times: number[]): number {
  const index = times.findIndex((time) => time > at)
  const [last = at, next = at] = [times[index - 1], times[index]]
  return at - last > IDLE_MS ? Math.max(at, next - IDLE_MS) : at
}

/** The film's clock. It rests at the end, which is the answer, until it is moved. */
export function usePlayback(film: Film): Playback {
  const [chosen, setChosen] = useState(Infinity)
  const [earliest, setEarliest] = useState(Infinity)
  const [isPlaying, setPlaying] = useState(false)
  const [speed, setSpeed] = useState(1)
  const times = useMemo(() => busyTimes(film), [film])
  const from = Math.min(film.from, earliest)
  const at = Math.min(chosen, film.to)

  useEffect(() => {
    if (!isPlaying) return
    let last = performance.now()
    let request = requestAnimationFrame(function tick() {
      // A slow frame must not jump over a message that showed only briefly.
      const elapsed = Math.min(50, performance.now() - last)
      last = performance.now()
      setChosen((before) => pastIdle(before + elapsed * speed, times))
      request = requestAnimationFrame(tick)
    })
    return () => cancelAnimationFrame(request)
  }, [isPlaying, speed, times])
  useEffect(() => {
    if (at >= film.to) setPlaying(false)
  }, [at >= film.to, isPlaying])

  function play(fromStart: boolean): void {
    if (fromStart) setChosen(from)
    setPlaying(true)
  }

  return {
    at,
    from,
    isPlaying,
    speed,
    seek(wanted) {
      setPlaying(false)
      setChosen(wanted)
      setEarliest((before) => Math.min(before, wanted))
    },
    play: () => play(true),
    toggle: () => (isPlaying ? setPlaying(false) : play(at >= film.to)),
    changeSpeed: () => setSpeed(SPEEDS[(SPEEDS.indexOf(speed) + 1) % SPEEDS.length] as number),
  }
}

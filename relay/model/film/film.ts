/** One phone's screen during one attempt, ready to be played. All times are on the relay's clock. */
import type { JsonFields } from '../base/json.ts'

/** One of rrweb's events. Its `data` is as the page sent it, and must be cleaned before it is played. */
export interface FilmEvent {
  type: number
  at: number
  data: JsonFields
}

export interface Size {
  width: number
  height: number
}

/** A snapshot of a page, and the changes that followed it. */
export interface Shot {
  url: string
  events: FilmEvent[]
  viewports: (Size & { at: number })[]
}

export const HOLES = {
  loading: 'The page was still loading.',
  left: 'The page had closed, and no other was recorded yet.',
  busy: 'The page was changing too much to be recorded.',
  paused: 'Recording was paused.',
  lost: 'This part of the recording was lost.',
  damaged: 'This part of the recording is damaged.',
  arriving: 'The phone has not sent this part yet.',
} as const
export type Hole = keyof typeof HOLES

/** What is shown from `at` until the next cut: the shot with this index, or no picture. */
export type Cut = { at: number; shot: number; hole?: never } | { at: number; hole: Hole; shot?: never }

/** A tap has one point. */
export interface Gesture {
  seq: number
  at: number
  points: [x: number, y: number, ms: number][]
}

/** The phone's settings that a style sheet can query. */
export interface Look {
  dark: boolean
  reducedMotion: boolean
  moreContrast: boolean
  homeScreen: boolean
  touch: boolean
  /** Top, right, bottom and left. */
  safeArea: number[]
}

/** A style sheet is kept as text, and anything else in base64. */
export type KeptFile = { type: string; text: string } | { type: string; base64: string }

export interface Film {
  attempt: string
  device: string
  /** The period in which the person took part. The film may have frames from before `from`. */
  from: number
  to: number
  shots: Shot[]
  cuts: Cut[]
  gestures: Gesture[]
  /** `above` is the height that stayed visible above the keyboard. It is missing once the keyboard has closed. */
  keyboards: { at: number; above?: number }[]
  look: Look
  /** Keyed by path and query. */
  files: Record<string, KeptFile>
}

export interface Screen extends Size {
  /** Where the keyboard begins, if it is up. */
  keyboardTop?: number
}

const USUAL_PHONE: Size = { width: 390, height: 664 }

export function cutAt({ cuts }: Film, at: number): Cut {
  return cuts.findLast((cut) => cut.at <= at) ?? { at: -Infinity, hole: 'loading' }
}

/** The screen's size at a moment. During a hole, it keeps the size of the previous shot. */
export function screenAt({ cuts, shots, keyboards }: Film, at: number): Screen {
  const index = cuts.findLast((cut) => cut.at <= at && !cut.hole)?.shot ?? 0
  const viewports = shots[index]?.viewports ?? []
  const { width, height } = viewports.findLast((viewport) => viewport.at <= at) ?? viewports[0] ?? USUAL_PHONE
  const above = keyboards.findLast((keyboard) => keyboard.at <= at)?.above
  if (above === undefined) return { width, height }
  // Some browsers shrink the page to make room for the keyboard.
  const whole = viewports.reduce(
    (most, other) => (other.width === width ? Math.max(most, other.height) : most),
    height,
  )
  return { width, height: whole, keyboardTop: above < whole ? above : undefined }
}

export function endOfGesture({ at, points }: Gesture): number {
  return at + (points.at(-1)?.[2] ?? 0)
}

/** The last tap or swipe, unless it was on another page. */
export function gestureAt(film: Film, at: number): Gesture | undefined {
  const gesture = film.gestures.findLast((one) => one.at <= at)
  return gesture && cutAt(film, gesture.at).shot === cutAt(film, at).shot ? gesture : undefined
}

import type { Film } from '../../../model/film/film.ts'

export interface Showing {
  at: number
  isPlaying?: boolean
  /** How long a tap or swipe stays marked. If this is unset, the last gesture is marked however old it is. */
  markMs?: number
}

/** The viewer sends these through the port that the stage offers as it loads. */
export type ToStage = { film: Film } | Showing

/** How a moment was drawn. */
export interface Drawn {
  isDamaged: boolean
  /** How many images and style sheets the page had referred to by that moment that were not stored. */
  missing: { pictures: number; sheets: number }
}

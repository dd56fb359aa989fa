import type { Film } from '../../../model/film/film.ts'

export interface Showing {
  at: number
  isPlaying?: boolean
  /** A tap or swipe is marked for this long after it. Without it, the last one is, however old. */
  markMs?: number
}

/** The viewer sends these through the port that the stage offers as it loads. */
export type ToStage = { film: Film } | Showing

/** How a moment was drawn. */
export interface Drawn {
  isDamaged: boolean
  /** How many pictures and style sheets the page had named by then that were not kept. */
  missing: { pictures: number; sheets: number }
}

import type { Point, Span, Target } from './steps.ts'

/** The element that best fits a target. */
export interface Sighting {
  /** `likely` is good enough once nothing better has come. */
  trust: 'sure' | 'likely' | 'doubtful'
  role: string
  name: string
  /** The text around it, if the target has such a sign. */
  row?: string | undefined
  /** Another fits as well. */
  hasRival?: boolean | undefined
  /** It changes while the element moves. */
  place: string
}

/** What a replay's `Person` has the page do. The calls after `find` act on the element that it found. */
export interface Hands {
  find(target: Target): Sighting | undefined
  /** Brings it into view, and gives the point to touch. */
  aim(target: Target, share?: Point): Point
  focus(select?: Span | 'all'): void
  /** Whether the app left the pasting to the browser. */
  paste(text: string): boolean
  /** Whether the field has such a choice. */
  choose(values: string[]): boolean
  /** Goes that share of the way, or else all of it, and says whether it is there. */
  scroll(to: Point, isPage: boolean, share?: number): boolean
  /** For a browser in which Playwright cannot move a finger. */
  touch(phase: 'start' | 'move' | 'end', point: Point): void
  setVisibleHeight(height?: number): void
  setHidden(isHidden: boolean): void
  activity(): { changes: number; isAnimating: boolean; isLoading: boolean }
}

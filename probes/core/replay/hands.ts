import type { Point, Span, Target } from './steps.ts'

/** The element that best fits a target. */
export interface Sighting {
  /** A `likely` match is accepted if no better match appears in time. */
  trust: 'sure' | 'likely' | 'doubtful'
  role: string
  name: string
  /** The text around the element, if the target was recorded with such text. */
  row?: string | undefined
  /** Another element matches equally well. */
  hasRival?: boolean | undefined
  /** Describes the element's position. A changing value means that the element is still moving. */
  place: string
}

/** The actions that a replay's `Person` runs inside the page. Calls after `find` act on the element that was found. */
export interface Hands {
  find(target: Target): Sighting | undefined
  /** Scrolls the element into view, and returns the point to touch. */
  aim(target: Target, share?: Point): Point
  focus(select?: Span | 'all'): void
  /** Dispatches a paste event. Returns true if the app did not prevent the default. */
  paste(text: string): boolean
  /** Selects these values. Returns false if the field has no such option. */
  choose(values: string[]): boolean
  /** Scrolls `share` of the way, or all the way by default. Returns whether the position was reached. */
  scroll(to: Point, isPage: boolean, share?: number): boolean
  /** Dispatches a synthetic touch, for a browser in which Playwright cannot move a finger. */
  touch(phase: 'start' | 'move' | 'end', point: Point): void
  setVisibleHeight(height?: number): void
  setHidden(isHidden: boolean): void
  activity(): { changes: number; isAnimating: boolean; isLoading: boolean }
}

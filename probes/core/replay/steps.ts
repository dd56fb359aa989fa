/** What the person did, as plain JSON. Each step is one call of the `Person` that its `do` names. */

export type Point = [x: number, y: number]
export type Size = { width: number; height: number }
/** A finger's position and time, relative to where and when it touched down. */
export type PathPoint = [dx: number, dy: number, ms: number]
export type Span = [from: number, to: number]

/** The clues by which a replay finds an element. Any of them may have changed since the recording. */
export interface Target {
  role?: string
  /** The element's label, or else its text. */
  name?: string
  testId?: string
  selector?: string
  /** The text around the element, if other elements have the same name. */
  row?: string
  /** The selector of an ancestor. */
  within?: string
  /** The element's box in the viewport. A box with no size is just the point that was touched. */
  box?: [x: number, y: number, width: number, height: number]
  /** The element is inside one of the app's own frames. */
  inFrame?: boolean
}

export interface Timing {
  /** When the step began, in ms since the first page loaded. */
  at?: number
  /** The answers to the `confirm` and `prompt` dialogs that follow. */
  answers?: (boolean | string)[]
}

export interface PressOptions extends Timing {
  /** The point within the element, from `[0, 0]` at its top left to `[1, 1]` at its bottom right. */
  point?: Point
  holdMs?: number
  mouse?: boolean
}

export interface SwipeOptions extends PressOptions {
  /** The swipe must add no momentum, because the `scroll` step that follows reproduces it. */
  scrolls?: boolean
}

export interface ScrollOptions extends Timing {
  /** How long the scroll takes to come to rest. If this is missing, the scroll jumps. */
  glideMs?: number
}

export interface TypingOptions extends Timing {
  /** The delay in ms before each key except the first. */
  gaps?: number[]
  /** What was selected, or where the caret was, beforehand. */
  select?: Span | 'all'
}

type Steady<Fields> = Fields & Timing & { at: number }

/** A `null` target means the page or, for a key press, the focused element. */
export type Step = Steady<
  | { do: 'open'; path: string }
  | { do: 'reload' | 'back' | 'forward' | 'leave' | 'comeBack' | 'goOffline' | 'goOnline' | 'hideKeyboard' }
  | ({ do: 'tap'; target: Target } & PressOptions)
  | ({ do: 'tapAgain' } & PressOptions)
  | ({ do: 'swipe'; target: Target; path: PathPoint[] } & SwipeOptions)
  | ({ do: 'scroll'; target: Target | null; to: Point } & ScrollOptions)
  | ({ do: 'type' | 'paste' | 'fill'; target: Target; text: string } & TypingOptions)
  | ({ do: 'compose'; target: Target; drafts: string[] } & TypingOptions)
  | ({ do: 'press'; target: Target | null; key: string } & TypingOptions)
  | { do: 'choose'; target: Target; values: string[] }
  | { do: 'showKeyboard'; heightLeft: number; shrinksPage?: boolean }
  | { do: 'resize'; size: Size }
>

/** The times at which a replay need not wait, according to the phone's recording. */
export interface Lulls {
  /** Periods that may be skipped. */
  idle?: Span[]
  /** The paths of requests that stayed open for a long time, such as a long poll. */
  unending?: string[]
}

/** The first step opens the first page. */
export interface Steps extends Lulls {
  steps: Step[]
  /** When the person answered. */
  endAt: number
}

/**
 * One edit of a field, as the deep record holds it. A `draft` is an input method's text so far, and a
 * `commit` is its final text.
 */
export interface Edit {
  how: 'key' | 'text' | 'draft' | 'commit' | 'paste' | 'fill'
  text: string
  /** The time since the first edit in the same line. */
  ms: number
  select?: Span | undefined
}

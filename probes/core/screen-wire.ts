/** The formats in which a page sends its screen, as part of the deep record. docs/screen.md explains them. */

/** A piece of visible text, or a control. The role is empty for plain text. `~~` surrounds struck-out text. */
export type ScreenItem = [role: string, text: string]

/** The body of a `film` event named `text`: everything that was visible, after each change of the screen. */
export interface ScreenTexts {
  items: ScreenItem[]
  /** `ms` counts from the event's time, and `shown` holds indexes into `items`, in the page's order. */
  states: { ms: number; shown: number[] }[]
}

/** The data of a `screen` event named `changed`. Each list holds only its first few items. */
export interface ScreenChange {
  /** Changes to a mini program's data. Each value is JSON, or null if the path had or has no value. */
  set?: [path: string, from: string | null, to: string | null][]
  changed?: [from: string, to: string][]
  appeared?: string[]
  gone?: string[]
  /** Texts that appeared and disappeared again. `at most` marks a duration that could not be measured precisely. */
  flashed?: [text: string, ms: number, bound?: 'at most'][]
  /** Texts that keep changing by themselves, as a clock does. Their further changes are not reported. */
  restless?: string[]
  /** How many items were left out of each list. */
  more?: {
    set?: number
    changed?: number
    appeared?: number
    gone?: number
    flashed?: number
    restless?: number
  }
}

/** The body of a `film` event named `snapshot` or `changes` is a list of rrweb's events. Their times count from the event's. */
export const RRWEB_EVENT = { fullSnapshot: 2, incremental: 3, meta: 4 } as const

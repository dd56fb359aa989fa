/** What a page tells of an element beyond its box and style. The relay turns the clues into source lines. */

export interface Declaration {
  name: string
  value: string
  important?: boolean | undefined
  /** Other declarations win for all that it sets. */
  overridden?: boolean | undefined
}

export interface MatchedRule {
  /** `style attribute` for the element's own. */
  selector: string
  declarations: Declaration[]
  /** The `@media`, `@supports`, `@layer` and other rules around it. */
  within?: string[] | undefined
  /** `no` when a condition around it does not hold now, and `unknown` when a script cannot tell. */
  applies?: 'no' | 'unknown' | undefined
  /** The sheet's address, or the file that Vite made it from. Nothing for one that a script made. */
  sheet?: string | undefined
  /** Its place among the rules of that sheet with the same selector, and their number. */
  occurrence?: [index: number, of: number] | undefined
}

export interface FoundListener {
  type: string
  /** `self`, `document`, `window`, or an ancestor's selector. */
  on: string
  /** `addEventListener`, or the property or prop that holds it, such as `onclick` or `React onClick`. */
  via: string
  /** Such as `capture`, `passive` and `once`. */
  options?: string[] | undefined
  name?: string | undefined
  /** The start of the function's text. */
  text: string
  /** Of the call that added it. */
  stack?: string | undefined
}

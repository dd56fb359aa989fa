/** The CSS rules and listeners that a page reports for an inspected element. The relay maps them to source lines. */

export interface Declaration {
  name: string
  value: string
  important?: boolean | undefined
  /** Other declarations override every property that this one sets. */
  overridden?: boolean | undefined
}

export interface MatchedRule {
  /** The rule's selector, or `style attribute` for the element's inline style. */
  selector: string
  declarations: Declaration[]
  /** The enclosing at-rules, such as `@media`, `@supports` and `@layer`. */
  within?: string[] | undefined
  /** `no` if an enclosing condition is currently false, and `unknown` if a script cannot evaluate the condition. */
  applies?: 'no' | 'unknown' | undefined
  /** The style sheet's URL, or the file that Vite built it from. Undefined for a sheet that a script created. */
  sheet?: string | undefined
  /** The rule's index among the sheet's rules with the same selector, and how many such rules there are. */
  occurrence?: [index: number, of: number] | undefined
}

export interface FoundListener {
  type: string
  /** `self`, `document`, `window`, or an ancestor's selector. */
  on: string
  /** `addEventListener`, or the property or prop that holds the listener, such as `onclick` or `React onClick`. */
  via: string
  /** Such as `capture`, `passive` and `once`. */
  options?: string[] | undefined
  name?: string | undefined
  /** The start of the function's source. */
  text: string
  /** The stack of the call that added the listener. */
  stack?: string | undefined
}

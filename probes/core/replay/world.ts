/** The phone as a replay restores it. Plain JSON. */
export interface World {
  viewport: { width: number; height: number }
  hasTouch: boolean
}

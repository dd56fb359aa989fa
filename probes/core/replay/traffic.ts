/** What servers said to the phone. Plain JSON. */
export interface Traffic {
  exchanges: unknown[]
}

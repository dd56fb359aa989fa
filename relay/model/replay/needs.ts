/** Finds which of the phone's differences a bug needs, by taking them away. */
import type { Need } from '../base/replay-data.ts'

export interface Search {
  /** Whether the bug still shows without these. */
  showsWithout(removed: Need[]): Promise<boolean>
  /** Asked before each run. */
  mayGoOn(): boolean
}

export interface Found {
  needs: Need[]
  /** Each of `needs` was shown to be needed. Otherwise they are only what had not been ruled out. */
  isSmallest: boolean
}

/** First whole groups go, such as all stored data, and then the single keys of those that remain. */
export async function findNeeds(differences: Need[], { showsWithout, mayGoOn }: Search): Promise<Found> {
  const removed: Need[] = []
  let isSmallest = true

  /** Halves what cannot go as a whole. Gives whether all of it went. `holdsNeed` spares a run whose result is known. */
  async function remove(units: Need[][], holdsNeed: boolean): Promise<boolean> {
    if (!holdsNeed) {
      isSmallest &&= mayGoOn()
      if (!isSmallest) return false
      if (await showsWithout([...removed, ...units.flat()])) {
        removed.push(...units.flat())
        return true
      }
    }
    if (units.length === 1) return false
    const half = Math.ceil(units.length / 2)
    const hasFirstGone = await remove(units.slice(0, half), false)
    await remove(units.slice(half), hasFirstGone)
    return false
  }

  const whats = [...new Set(differences.map(({ what }) => what))]
  const groups = whats.map((group) => differences.filter(({ what }) => what === group))
  if (groups.length > 0) await remove(groups, false)
  for (const group of groups) {
    const singles = group.filter((one) => !removed.includes(one)).map((one) => [one])
    if (singles.length > 0) await remove(singles, true)
  }
  return { needs: differences.filter((one) => !removed.includes(one)), isSmallest }
}

/** Finds which of the phone's differences a bug needs, by removing them and replaying. */
import type { Need } from '../base/replay-data.ts'

export interface Search {
  /** Whether the bug still appears when these differences are removed. */
  showsWithout(removed: Need[]): Promise<boolean>
  /** Called before each run. Returning false ends the search. */
  mayGoOn(): boolean
}

export interface Found {
  needs: Need[]
  /** Every item in `needs` was shown to be necessary. If false, `needs` is only what had not been ruled out. */
  isSmallest: boolean
}

/** First removes whole groups, such as all stored data, and then single keys from the groups that remain. */
export async function findNeeds(differences: Need[], { showsWithout, mayGoOn }: Search): Promise<Found> {
  const removed: Need[] = []
  let isSmallest = true

  async function canRemove(units: Need[][]): Promise<boolean> {
    isSmallest &&= mayGoOn()
    const shows = isSmallest && (await showsWithout([...removed, ...units.flat()]))
    if (shows) removed.push(...units.flat())
    return shows
  }

  /** Removes every unit that is not needed, by binary search. At least one of `units` must be needed. */
  async function sift(units: Need[][]): Promise<void> {
    let rest = units
    // Invariant: at least one of the first `size` units in `rest` is needed.
    for (let size = rest.length; size > 1; ) {
      const half = Math.ceil(size / 2)
      if (await canRemove(rest.slice(0, half))) {
        rest = rest.slice(half)
        size -= half
      } else size = half
    }
    rest = rest.slice(1)
    if (rest.length > 0 && !(await canRemove(rest))) await sift(rest)
  }

  const whats = [...new Set(differences.map(({ what }) => what))]
  const groups = whats.map((group) => differences.filter(({ what }) => what === group))
  if (groups.length > 0 && !(await canRemove(groups))) await sift(groups)
  for (const group of groups) {
    const singles = group.filter((one) => !removed.includes(one)).map((one) => [one])
    if (singles.length > 0) await sift(singles)
  }
  return { needs: differences.filter((one) => !removed.includes(one)), isSmallest }
}

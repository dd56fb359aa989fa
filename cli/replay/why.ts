import type { Need } from '../../relay/model/base/replay-data.ts'
import { findNeeds } from '../../relay/model/replay/needs.ts'
import { differencesOf, type Plan, planWithout } from '../../relay/model/replay/plan.ts'
import { listed, plural } from '../../relay/plain.ts'
import { needNames } from '../../relay/text/replay.ts'

const MAX_RUNS = 30
const MAX_MS = 5 * 60_000

export interface Inquiry {
  /** Plays a plan without recording it, and tells whether the bug was there. */
  showsBug(plan: Plan, isSlowed: boolean): Promise<boolean>
  /** The factor of `--cpu`. */
  cpu: number | undefined
  isInterrupted(): boolean
  progress(text: string): void
}

export interface Why {
  needs: Need[]
  /** The groups of settings and data that the bug does not need. */
  spares: string[]
  caveat?: string | undefined
}

/** Removes the phone's settings and data from a plan that shows the bug, until only those that the bug needs are left. */
export async function findWhy(plan: Plan, { showsBug, cpu, isInterrupted, progress }: Inquiry): Promise<Why> {
  const slowness: Need[] = cpu ? [{ what: 'cpu', value: `÷${cpu}` }] : []
  const differences = [...differencesOf(plan), ...slowness]
  const deadline = Date.now() + MAX_MS
  let runs = 0
  let gone: Need[] = []

  const { needs, isSmallest } = await findNeeds(differences, {
    mayGoOn: () => runs < MAX_RUNS && Date.now() < deadline && !isInterrupted(),
    async showsWithout(removed) {
      const isSlowed = !removed.some(({ what }) => what === 'cpu')
      const shows = await showsBug(planWithout(plan, removed), isSlowed)
      const tried = removed.filter((one) => !gone.includes(one))
      const names = listed(needNames(tried, differences), 5)
      progress(`Run ${++runs}, without ${names}: ${shows ? 'the bug is still there' : 'no bug'}.`)
      if (shows) gone = removed
      return shows
    },
  })
  const spares = [...new Set(differences.map(({ what }) => what))].filter(
    (group) => !needs.some(({ what }) => what === group),
  )
  const caveat = `The search stopped after ${plural(runs, 'run')}, so the bug may need less than is listed.`
  return { needs, spares, caveat: isSmallest ? undefined : caveat }
}

/** All that a replay needs, as plain data. */
import type { Steps } from '../../../probes/core/replay/steps.ts'
import type { Traffic } from '../../../probes/core/replay/traffic.ts'
import type { World } from '../../../probes/core/replay/world.ts'
import { plural } from '../../plain.ts'
import type { Need } from '../base/replay-data.ts'
import { hasDeepRecord, type ReplaySource } from './base/source.ts'
import { stepsOf } from './steps/steps.ts'
import { timingOf, trafficDifferences, trafficOf, trafficWithout } from './traffic/traffic.ts'
import { worldDifferences, worldOf, worldWithout } from './world/world.ts'

export interface Plan {
  world: World
  /** If this is undefined, every request goes to the real server. */
  traffic: Traffic | undefined
  steps: Steps
  caveats: string[]
}

export interface PlanOptions {
  /** Text to type in place of what was recorded, by the selector of its field. */
  fills: Map<string, string>
  isLive: boolean
}

export function planOf(source: ReplaySource, { fills, isLive }: PlanOptions): Plan {
  const world = worldOf(source)
  const traffic = hasDeepRecord(source) && !isLive ? trafficOf(source) : undefined
  const steps = stepsOf(source, fills)
  const caveats = [...steps.caveats, ...holesIn(source), ...world.caveats, ...(traffic?.caveats ?? [])]
  return { world: world.part, traffic: traffic?.part, steps: steps.part, caveats }
}

/** Uses the real server, but delays each response to the time that the phone got it, so that races end the same way. */
export function planWithLiveAnswers(plan: Plan): Plan {
  return { ...plan, traffic: plan.traffic && timingOf(plan.traffic) }
}

export function reachesServer({ traffic }: Plan): boolean {
  return !traffic || !!traffic.isLive
}

/** A sentence for each part of the session that was not recorded. */
function holesIn({ attempt: { id, evidence }, deep, lines, startedAt }: ReplaySource): string[] {
  const wasPaused = lines.some(({ kind, name }) => kind === 'lifecycle' && name === 'paused')
  return [
    wasPaused && 'The person paused recording, and what they did meanwhile is missing.',
    !!evidence?.lost && `${id} lost ${plural(evidence.lost, 'event')}.`,
    deep.state === 'arriving' && `Not all of the deep record has arrived. Run tapline await ${id}.`,
    (deep.wholeFrom ?? 0) > startedAt && 'The start of the deep record was dropped for lack of room.',
    !!deep.missingPages && `The deep record lacks ${plural(deep.missingPages, 'page')}.`,
  ].filter((sentence) => typeof sentence === 'string')
}

/** The ways in which a plan differs from simply opening the app on this computer. */
export function differencesOf({ world, traffic }: Plan): Need[] {
  return [...worldDifferences(world), ...(traffic ? trafficDifferences(traffic) : [])]
}

export function planWithout(plan: Plan, removed: Need[]): Plan {
  const { world, traffic } = plan
  return {
    ...plan,
    world: worldWithout(world, removed),
    traffic: traffic && trafficWithout(traffic, removed),
  }
}

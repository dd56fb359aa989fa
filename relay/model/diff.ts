import { clip, plain } from '../plain.ts'
import { withoutIds } from './base/addresses.ts'
import type { Step, Timing } from './base/kind.ts'
import { isErrorLine, kindNamed, kindOf, type Line } from './line.ts'
import { isStartLine } from './start.ts'
import { isUnfinished, requestKey } from './timeline.ts'

/** The parts of a line that a comparison needs. An outline is small, so even the largest attempt can be compared whole. */
export interface Outline {
  seq: number
  at: number
  kind: string
  step?: Step | undefined
  timing?: Timing | undefined
  request?: string | undefined
  isStart: boolean
  isChatter: boolean
}

type TakenStep = Outline & { step: Step }

/** How often one kind of step happened in each of two attempts, and with what values. */
export interface StepDifference {
  kind: string
  what: string
  counts: [number, number]
  /** Each side's values in order, where they differ. */
  values?: [string[], string[]]
  /** Each side's longest duration, where they differ by more than chance would explain. */
  ms?: [number, number]
}

export interface Difference<Place = Line> {
  changes: StepDifference[]
  unchanged: number
  /** The first steps that differ, after `matched` steps that agree. Missing for a side that had already ended. */
  parting?: { matched: number; a?: Place; b?: Place }
}

const MAX_VALUES = 5
/** Two durations differ when one is both this much longer and this many times as long. */
const TOLERANCE = { ms: 400, ratio: 2 }
const LEAD_IN_CHARACTERS = 16

export function outlineOf(line: Line): Outline {
  const { seq, at, kind, ms } = line
  const step = kindOf(line).step?.(line)
  const isRequest = kind === 'network' && step && ms !== undefined && !isUnfinished(line)
  return {
    seq,
    at,
    kind,
    step,
    timing: isRequest ? { what: step.what, ms } : kindOf(line).timing?.(line),
    request: requestKey(line),
    isStart: isStartLine(line),
    isChatter: kind === 'console' && !isErrorLine(line),
  }
}

/** Events before Start are compared separately from the steps, and only if both attempts have such events. */
function stepsOf(side: Outline[], other: Outline[]): TakenStep[] {
  const startAt = side.find(({ isStart }) => isStart)?.at ?? -Infinity
  const comparesLoads = other.some(({ isStart }) => isStart)
  return side
    .filter((one): one is TakenStep => !!one.step && (comparesLoads || one.at >= startAt))
    .map((one) =>
      one.at >= startAt ? one : { ...one, step: { ...one.step, what: `${one.step.what} (before Start)` } },
    )
}

/** The steps, without routine lines and without the initial page load, which one attempt may lack. */
function pathOf(steps: TakenStep[]): TakenStep[] {
  const firstTap = steps.findIndex(({ kind }) => kind === 'touch')
  return steps.slice(Math.max(0, firstTap)).filter(({ isChatter }) => !isChatter)
}

/** Where two lists or texts first differ, or -1 if they are the same. */
function firstDifference(a: ArrayLike<string>, b: ArrayLike<string>): number {
  for (let index = 0; index < Math.max(a.length, b.length); index++) if (a[index] !== b[index]) return index
  return -1
}

function compareTimings(a: Outline[], b: Outline[]): StepDifference[] {
  const groups = new Map<string, Required<Omit<StepDifference, 'values'>> & Pick<Timing, 'isZeroIfAbsent'>>()
  for (const side of [0, 1] as const) {
    for (const { kind, timing } of side === 0 ? a : b) {
      if (!timing) continue
      const key = `${kind} ${timing.what}`
      const group = groups.get(key) ?? { ...timing, kind, counts: [0, 0], ms: [0, 0] }
      groups.set(key, group)
      group.counts[side]++
      group.ms[side] = Math.max(group.ms[side], timing.ms)
    }
  }
  return [...groups.values()].flatMap(({ isZeroIfAbsent, ...group }) => {
    const [shorter, longer] = [Math.min(...group.ms), Math.max(...group.ms)]
    const isComparable = isZeroIfAbsent || !group.counts.includes(0)
    return isComparable && longer - shorter >= TOLERANCE.ms && longer >= shorter * TOLERANCE.ratio
      ? group
      : []
  })
}

type Values = [string[], string[]]

/** `narrow` may leave out values whose difference does not count. */
export function compareSteps(
  sides: readonly { kind: string; step: Step }[][],
  timings: StepDifference[],
  narrow = (values: Values): Values => values,
): Omit<Difference, 'parting'> {
  const groups = new Map<string, { kind: string; what: string; steps: [Step[], Step[]] }>()
  sides.forEach((steps, side) => {
    for (const { kind, step } of steps) {
      const key = `${kind} ${step.what}`
      if (!groups.has(key)) groups.set(key, { kind, what: step.what, steps: [[], []] })
      groups.get(key)?.steps[side]?.push(step)
    }
  })

  const changes = [...groups.values()].flatMap(({ kind, what, steps }): StepDifference | [] => {
    const valuesOf = (side: Step[]): string[] => side.flatMap((step) => step.value ?? [])
    const [before, after] = narrow([valuesOf(steps[0]), valuesOf(steps[1])])
    const first = firstDifference(before, after)
    if (first < 0 && steps[0].length === steps[1].length) return []
    // A long list is shown from the first difference. If one side simply ends there, only the counts are shown.
    const from = Math.max(before.length, after.length) > MAX_VALUES ? first : 0
    const isOnlyLonger = from > 0 && from === Math.min(before.length, after.length)
    const shown = (values: string[]): string[] => values.slice(from, from + MAX_VALUES)
    return {
      kind,
      what,
      counts: [steps[0].length, steps[1].length],
      values: first < 0 || isOnlyLonger ? undefined : [shown(before), shown(after)],
    }
  })
  for (const timed of timings) {
    const change = changes.find(({ kind, what }) => kind === timed.kind && what === timed.what)
    if (change) change.ms = timed.ms
    else changes.push(timed)
  }
  const changed = new Set(changes.map(({ kind, what }) => `${kind} ${what}`))
  const weight = ({ kind }: StepDifference): number => kindNamed(kind)?.diffOrder ?? Number.MAX_SAFE_INTEGER
  changes.sort((x, y) => weight(x) - weight(y))
  return {
    changes,
    unchanged: [...groups.keys()].filter((key) => !changed.has(key)).length,
  }
}

/** Each side must already be reduced to one line for each request. */
export function compareOutlines(a: Outline[], b: Outline[]): Difference<Outline> {
  const sides = [stepsOf(a, b), stepsOf(b, a)] as const
  return {
    ...compareSteps(sides, compareTimings(a, b)),
    parting: partingOf(pathOf(sides[0]), pathOf(sides[1])),
  }
}

function partingOf(a: TakenStep[], b: TakenStep[]): Difference<Outline>['parting'] {
  const identity = (one: TakenStep | undefined): string =>
    `${one?.step.what} ${withoutIds(one?.step.value ?? '', '')}`
  for (let matched = 0; matched < Math.max(a.length, b.length); matched++) {
    if (identity(a[matched]) !== identity(b[matched])) return { matched, a: a[matched], b: b[matched] }
  }
  return undefined
}

/**
 * Formats each side's values in about `bytes`.
 * If the first difference would be cut off, both texts start just before it.
 */
export function contrastValues([before, after]: [string[], string[]], bytes: number): string[] {
  const texts = [before.join(', '), after.join(', ')] as const
  const first = firstDifference(...texts)
  const shared = texts[0].slice(0, Math.max(0, first))
  const isCutOff = clip(shared, bytes * 0.7) !== plain(shared)
  if (!isCutOff) return texts.map((text) => clip(text, bytes))
  // Slice by code points, so that no emoji is cut in half.
  const leadIn = [...shared.slice(-2 * LEAD_IN_CHARACTERS)].slice(-LEAD_IN_CHARACTERS).join('')
  return texts.map((text) => `…${clip(leadIn + text.slice(first), bytes)}`)
}

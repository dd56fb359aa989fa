import { withoutRandomIds } from '../base/addresses.ts'
import type { Step } from '../base/kind.ts'
import { compareSteps, type Difference, type Outline } from '../diff.ts'
import type { RunOutline } from './run-outline.ts'

/** Compares two runs of an agent. Steps that ran in parallel may have finished in any order. */

interface RunStep extends RunOutline {
  identity: string
  /** How many of the run's steps came before this step. */
  place: number
}

type Sides<Item> = [Item, Item]

/** How far ahead to search for a match among steps that ran in parallel. */
const MAX_AHEAD = 1000

function namedSteps(run: RunOutline[]): { kind: string; step: Step }[] {
  return run.flatMap(({ kind, step, facts = [], trace }) =>
    [...facts.map((fact) => ({ kind: 'run', step: fact })), ...(step ? [{ kind, step }] : [])].map((one) =>
      trace ? { ...one, step: { ...one.step, what: `[${trace}] ${one.step.what}` } } : one,
    ),
  )
}

/** The values that `other` has no match for. */
function unmatched(values: string[], other: string[]): string[] {
  const spare = new Map<string, number>()
  for (const value of other) spare.set(value, (spare.get(value) ?? 0) + 1)
  return values.filter((value) => {
    const count = spare.get(value) ?? 0
    spare.set(value, count - 1)
    return count <= 0
  })
}

/**
 * Drops the values that both sides have.
 * If that would empty only one side, keeps all values, so that neither looks empty.
 */
function differingValues([a, b]: Sides<string[]>): Sides<string[]> {
  const [onlyA, onlyB] = [unmatched(a, b), unmatched(b, a)]
  return onlyA.length > 0 === onlyB.length > 0 ? [onlyA, onlyB] : [a, b]
}

function stepsByTrace(run: RunOutline[]): Map<string, RunStep[]> {
  const traces = new Map<string, RunStep[]>()
  let place = 0
  for (const one of run) {
    const { kind, step, trace = '' } = one
    if (!step) continue
    // A different model is listed as a change. The runs differ only where the model makes a different choice.
    const identity = withoutRandomIds(`${kind} ${kind === 'llm' ? '' : step.what} ${step.value}`, '')
    if (!traces.has(trace)) traces.set(trace, [])
    traces.get(trace)?.push({ ...one, identity, place: place++ })
  }
  return traces
}

function ranAtOnce(first: RunStep, later: RunStep): boolean {
  if (first.batch !== undefined && first.batch === later.batch) return true
  // A line is written when its call ends. Times are rounded, so one millisecond proves nothing.
  return first.ms !== undefined && later.ms !== undefined && later.at + 1 < first.at + first.ms
}

/**
 * Removes and returns the match for `wanted` in `steps`,
 * if that is the next step or ran in parallel with the next step.
 */
function take(wanted: RunStep, steps: RunStep[]): RunStep | undefined {
  const [next] = steps
  if (!next) return undefined
  if (next.identity === wanted.identity) return steps.shift()
  const index = steps
    .slice(0, MAX_AHEAD)
    .findIndex((step) => step.identity === wanted.identity && ranAtOnce(next, step))
  return index < 0 ? undefined : steps.splice(index, 1)[0]
}

/** Moves matching steps from `a` and `b` to `pairs`, until neither list's first step has a match. */
function matchSteps(a: RunStep[], b: RunStep[], pairs: Sides<RunStep>[]): void {
  while (a[0] && b[0]) {
    const [nextA, nextB] = [a[0], b[0]]
    const inB = take(nextA, b)
    const inA = inB ? a.shift() : take(nextB, a)
    if (!inA) return
    if (!inB) b.shift()
    pairs.push([inA, inB ?? nextB])
  }
}

/** Each nested trace is compared separately, and the earliest difference in any of them is reported. */
function partingOf(...runs: Sides<RunOutline[]>): Difference<Outline>['parting'] {
  const [tracesA, tracesB] = [stepsByTrace(runs[0]), stepsByTrace(runs[1])]
  const pairs: Sides<RunStep>[] = []
  const partings = [...new Set([...tracesA.keys(), ...tracesB.keys()])].flatMap((trace) => {
    const [left, right] = [tracesA.get(trace) ?? [], tracesB.get(trace) ?? []]
    matchSteps(left, right, pairs)
    const [a, b] = [left[0], right[0]]
    return a || b ? { a, b, place: Math.min(a?.place ?? Infinity, b?.place ?? Infinity) } : []
  })
  const [first] = partings.sort((x, y) => x.place - y.place)
  if (!first) return undefined
  const { a, b } = first
  const before = pairs.filter(
    ([x, y]) => x.place < (a?.place ?? Infinity) && y.place < (b?.place ?? Infinity),
  )
  return { matched: before.length, a, b }
}

export function compareRuns(a: RunOutline[], b: RunOutline[]): Difference<Outline> {
  return { ...compareSteps([namedSteps(a), namedSteps(b)], [], differingValues), parting: partingOf(a, b) }
}

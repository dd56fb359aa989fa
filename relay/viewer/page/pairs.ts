import type { Overview, Run } from '../../operations/viewer.ts'

/** What is compared: `a` is before, and `b` after. */
export interface Pair {
  a?: string | undefined
  b?: string | undefined
}

/** Fills in what the reader has not chosen: the verdict's two attempts, or else the last two. */
export function attemptPair(
  { attempts, verdict }: Pick<Overview, 'attempts' | 'verdict'>,
  chosen: Pair,
): Pair {
  const b = chosen.b ?? verdict.after ?? attempts.at(-1)?.id
  const earlier = attempts[attempts.findIndex(({ id }) => id === b) - 1]?.id
  const judged = verdict.after && verdict.before !== b ? verdict.before : undefined
  return { a: chosen.a ?? judged ?? earlier, b }
}

/**
 * Fills in what the reader has not chosen. `runs` are newest first. The open run is compared with the
 * previous run of the same name, or with the next if it is the first. A run with a unique name is compared
 * with the previous run of its type.
 */
export function runPair(runs: Run[], open: string, chosen: Pair): Pair {
  const b = chosen.b ?? open
  const index = runs.findIndex(({ id }) => id === b)
  const run = runs[index]
  if (chosen.a || !run) return { a: chosen.a, b }
  const earlier = runs.slice(index + 1)
  const previous = earlier.find(({ name }) => name === run.name)
  if (previous) return { a: previous.id, b }
  const next = runs.slice(0, index).findLast(({ name }) => name === run.name)
  if (next) return chosen.b ? { b } : { a: b, b: next.id }
  return { a: earlier.find(({ type }) => type === run.type)?.id, b }
}

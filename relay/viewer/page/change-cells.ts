import { contrastValues, type StepDifference } from '../../model/diff.ts'
import { duration } from '../../plain.ts'

interface ChangeCell {
  /** How often the step happened. Missing for a run's settings, where the count means nothing. */
  times: string | undefined
  detail: string
}

/** The Before and After cells of one row in the table of changes. */
export function changeCells({ kind, counts, values, ms }: StepDifference): ChangeCell[] {
  const shown = values && contrastValues(values, 300)
  return counts.map((count, side) => {
    if (kind === 'run') return { times: undefined, detail: count === 0 ? 'none' : (shown?.[side] ?? '') }
    const took = ms && count > 0 && `${count > 1 ? 'up to ' : ''}${duration(ms[side] as number)}`
    return {
      times: count === 0 ? 'never' : `${count.toLocaleString('en')}×`,
      detail: [shown?.[side], took].filter(Boolean).join('; '),
    }
  })
}

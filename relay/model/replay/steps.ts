import type { Step, Steps } from '../../../probes/core/replay/steps.ts'
import { isPageLoad, type ReplaySource, type Restored } from './source.ts'

export function stepsOf(source: ReplaySource, _fills: Map<string, string>): Restored<Steps> {
  const { lines, startedAt, endedAt, origin } = source
  const path = lines.find(isPageLoad)?.data.url?.replace(origin, '') ?? '/'
  const taps = lines.flatMap((line): Step | [] =>
    line.kind === 'touch' && line.name === 'click' && !line.data.synthetic
      ? { do: 'tap', at: line.at - startedAt, selector: line.data.selector ?? '' }
      : [],
  )
  return { part: { steps: [{ do: 'open', at: 0, path }, ...taps], endAt: endedAt - startedAt }, caveats: [] }
}

/** Reconstructs what the person did, from the ordinary lines and the deep record. */
import type { Step, Steps } from '../../../../probes/core/replay/steps.ts'
import * as is from '../../base/schema.ts'
import { isPageLoad, type ReplaySource, type Restored } from '../base/source.ts'
import { lullsIn } from './lulls.ts'
import { notesOf, type Reading } from './record.ts'
import { deviceSteps, scrollSteps } from './surroundings.ts'
import { touchSteps } from './touches.ts'
import { pathOf, travelSteps } from './travel.ts'
import { typingSteps } from './typing.ts'

const MAX_STEPS = 2000
const MAX_CAVEATS = 10
const ANSWERED = is.object({ answer: is.optional(is.either(is.boolean, is.string)) })

/** `fills` is the text to enter in place of what was recorded, by the selector of its field. */
export function stepsOf(source: ReplaySource, fills: Map<string, string>): Restored<Steps> {
  const { lines, startedAt, endedAt } = source
  const frames = new Set(
    lines.flatMap((line) => (line.kind === 'navigation' && line.data.frame ? [line.stream] : [])),
  )
  const reading: Reading = { source, fills, frames, caveats: new Set() }

  const typing = typingSteps(reading)
  const keyTimes = typing.flatMap((step) => (step.do === 'press' ? step.at : []))
  const submits = lines.flatMap((line) =>
    line.kind === 'input' && line.name === 'submit' ? line.at - 50 : [],
  )
  const byHand = inOrder([...touchSteps(reading, [...keyTimes, ...submits]), ...typing])
  const withDevice = inOrder([...byHand, ...travelSteps(reading, byHand), ...deviceSteps(reading)])
  const later = inOrder([...withDevice, ...scrollSteps(reading, withDevice)]).filter(
    ({ at }) => at >= startedAt && at <= endedAt,
  )
  if (later.length >= MAX_STEPS) reading.caveats.add(`Only the first ${MAX_STEPS} steps were done.`)

  const opening: Step = { do: 'open', at: startedAt, path: pathOf(lines.find(isPageLoad)?.data.url) }
  const steps = [opening, ...later].slice(0, MAX_STEPS)
  addAnswers(reading, steps)
  const part: Steps = {
    steps: steps.map((step) => ({ ...step, at: Math.round(step.at - startedAt) })),
    endAt: Math.round(endedAt - startedAt),
    ...lullsIn(source, steps),
  }
  // The round trip through JSON drops undefined fields.
  return { part: JSON.parse(JSON.stringify(part)), caveats: [...reading.caveats].slice(0, MAX_CAVEATS) }
}

function inOrder(steps: Step[]): Step[] {
  return steps.sort((a, b) => a.at - b.at)
}

function addAnswers(reading: Reading, steps: Step[]): void {
  for (const { at, data } of notesOf(reading, 'answered', ANSWERED)) {
    const answer = data.answer ?? reading.fills.get('prompt')
    if (answer === undefined)
      reading.caveats.add(
        `The answer to a prompt was secret, so a stand-in was given. Give it with --fill 'prompt=<text>'.`,
      )
    const step = steps.findLast((one) => one.at <= at)
    if (step) step.answers = [...(step.answers ?? []), answer ?? '739182']
  }
}

import type { Step, Steps } from '../../../../probes/core/replay/steps.ts'
import type { Tab } from '../base/tab.ts'
import { createPerson, type Person } from './person.ts'

export interface PerformOptions {
  /** How long a step waits for its element. */
  patienceMs: number
  /** Called just before each step is performed. */
  onStep(index: number): void
}

/** Performs the steps, and waits for the app to settle. If a step fails, rejects with an error that names the step. */
export async function performSteps(
  tab: Tab,
  { steps, endAt, idle, unending }: Steps,
  options: PerformOptions,
): Promise<void> {
  const person = await createPerson(tab, { ...options, idle, unending, stepCount: steps.length })
  for (const step of steps) await perform(person, step)
  await person.settle({ at: endAt })
}

/** Each step also serves as the options of its own call. */
function perform(person: Person, step: Step): Promise<void> {
  switch (step.do) {
    case 'open':
      return person.open(step.path, step)
    case 'tap':
      return person.tap(step.target, step)
    case 'swipe':
      return person.swipe(step.target, step.path, step)
    case 'scroll':
      return person.scroll(step.target, step.to, step)
    case 'type':
    case 'paste':
    case 'fill':
      return person[step.do](step.target, step.text, step)
    case 'compose':
      return person.compose(step.target, step.drafts, step)
    case 'press':
      return person.press(step.target, step.key, step)
    case 'choose':
      return person.choose(step.target, step.values, step)
    case 'showKeyboard':
      return person.showKeyboard(step.heightLeft, step)
    case 'resize':
      return person.resize(step.size, step)
    default:
      return person[step.do](step)
  }
}

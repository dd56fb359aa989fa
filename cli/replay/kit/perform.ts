import type { Steps } from '../../../probes/core/replay/steps.ts'
import type { Stage } from './stage.ts'

export interface PerformOptions {
  /** How long a step waits for its element. */
  patienceMs: number
  /** Called just before each step is done. */
  onStep(index: number): void
}

/** Does the steps, and waits for the app to settle. It rejects with an error that names a step that cannot be done. */
export async function performSteps(
  { page }: Stage,
  { steps }: Steps,
  options: PerformOptions,
): Promise<void> {
  for (const [index, step] of steps.entries()) {
    options.onStep(index)
    if (step.do === 'open') await page.goto(step.path)
    else await page.locator(step.selector).tap({ timeout: options.patienceMs })
    await page.waitForTimeout(700)
  }
}

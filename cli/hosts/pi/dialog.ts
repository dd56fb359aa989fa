import { cardWords } from '../../../probes/core/card-text.ts'
import { PHASE_RESULTS, type Result } from '../../../probes/core/wire.ts'
import { errorCode } from '../../../relay/errors.ts'
import type { AttemptReport } from '../../../relay/model/verdict/report.ts'
import { awaitAnswer, type CheckpointCard } from '../../../relay/operations/await.ts'
import { answer } from '../../../relay/operations/checkpoint.ts'
import { perform } from '../../../relay/operations/perform.ts'
import { listed, paragraph, plain } from '../../../relay/plain.ts'
import type { Context } from './api.ts'

const FREE_TEXT = 'Something else: type it…'
const AUTOPILOT = 'Autopilot: let the agent check'
const DAY_SECONDS = 24 * 60 * 60

interface Question {
  attempt: CheckpointCard
  /** Set while no phone is connected. */
  pairUrl: string | undefined
  offersAutopilot: boolean
}

export function dialogTitle({ title, steps, devices }: CheckpointCard, pairUrl: string | undefined): string {
  return paragraph(
    plain(title),
    ...steps.map((step, index) => `${index + 1}. ${plain(step)}`),
    pairUrl && `To have the app recorded, first open ${pairUrl}`,
    devices.length > 0 ? `Answer here, or on ${plain(listed([...new Set(devices)], 2))}.` : 'Answer here.',
  )
}

/** Resolves to undefined on Esc, or when `signal` closes the dialog. */
async function ask(
  { ui }: Context,
  { attempt, pairUrl, offersAutopilot }: Question,
  signal: AbortSignal,
): Promise<{ result: Result; note?: string } | undefined> {
  const words = cardWords('en')
  const choices = new Map<string, Result>(
    PHASE_RESULTS[attempt.phase].map((result) => [words[result], result]),
  )
  choices.set(FREE_TEXT, 'inconclusive')
  if (offersAutopilot) choices.set(AUTOPILOT, 'autopilot')
  const title = dialogTitle(attempt, pairUrl)
  while (!signal.aborted) {
    const result = choices.get((await ui.select(title, [...choices.keys()], { signal })) ?? '')
    if (result !== 'inconclusive') return result && { result }
    // Use `input`, since the editor cannot be closed if the phone answers first. Empty input shows the list again.
    const note = (await ui.input('What did you see?', '', { signal }))?.trim()
    if (note) return { result, note: note.slice(0, 2000) }
  }
  return undefined
}

/** Asks in Pi while the phone shows the card. The first answer wins, and closes the other prompt. */
export async function askAndWait(
  context: Context,
  question: Question,
  signal: AbortSignal | undefined,
): Promise<AttemptReport> {
  const { id } = question.attempt
  const { cwd } = context
  const wait = (timeout: number, until?: AbortSignal): Promise<AttemptReport> =>
    perform(awaitAnswer, { id, timeout }, { cwd, signal: until }) as Promise<AttemptReport>
  if (context.hasUI) {
    const settled = new AbortController()
    const ended = AbortSignal.any([settled.signal, ...(signal ? [signal] : [])])
    const settle = (): void => settled.abort()
    const [given] = await Promise.all([
      ask(context, question, ended).finally(settle),
      wait(DAY_SECONDS, ended).finally(settle),
    ])
    if (given) {
      await perform(answer, { id, ...given }, { cwd }).catch((error) => {
        if (!errorCode(error)?.startsWith('already_')) throw error
      })
    }
  }
  return wait(0)
}

import { TaplineError } from '../../relay/errors.ts'
import type { AttemptReport } from '../../relay/model/verdict/report.ts'
import { awaitAnswer } from '../../relay/operations/await.ts'
import { calls } from '../../relay/operations/calls.ts'
import { checkpoint } from '../../relay/operations/checkpoint.ts'
import type { Caller } from '../../relay/operations/operation.ts'
import { perform } from '../../relay/operations/perform.ts'
import { reload } from '../../relay/operations/reload.ts'
import { verdict } from '../../relay/operations/verdict.ts'
import { renderReport } from '../../relay/text/report.ts'
import { screen } from '../browser/drawn-operations.ts'
import { observe } from '../observe/observe.ts'
import { replay } from '../replay/replay.ts'
import { FIX, type Shop } from './shop.ts'

const ANSWER_WAIT_SECONDS = 3600
const LAST_PAGE_WAIT_SECONDS = 5
const WRONG_TOTAL = '€0.00'
const TAP_THE_BUTTON = 'Tap “Add my usual tip”'
const QUESTION = {
  phase: 'pre-fix',
  title: 'The total is wrong with a tip',
  step: [TAP_THE_BUTTON, `See whether the total drops to ${WRONG_TOTAL}`],
}

export type Say = (text: string) => void

interface Tour {
  shop: Shop
  caller: Caller
  say: Say
}

/** Plays the agent's part of the loop. It ends early if the person cancels, or presses Ctrl-C. */
export async function giveTour(tour: Tour): Promise<void> {
  const { shop, caller, say } = tour
  say('\n1. Ask once. Nothing was added to the shop’s source.')
  const attempt = await askForBug(tour)
  if (!attempt) return

  say('\n2. Look at what the page recorded.')
  const traced = { attempt }
  say(`$ tapline calls ${attempt}`)
  say(withoutNext(calls.render(await perform(calls, traced, caller), traced)))
  const seen = { id: attempt }
  say(`\n$ tapline screen ${attempt}`)
  say(withoutNext(screen.render(await perform(screen, seen, caller), seen)))

  say('\n3. Run your session again on this computer, and find what the bug needs. You need do nothing.')
  const canReplay = await tryReplay(tour, attempt, '--why', { why: true })
  if (caller.signal?.aborted) return

  say('\n4. Fix it. The stored tip has a decimal comma, which Number() cannot read.')
  shop.fix()
  say(`${FIX.file}:\n  - ${FIX.from}\n  + ${FIX.to}\n`)
  if (canReplay) await tryReplay(tour, attempt, '--phase post-fix', { phase: 'post-fix' })
  if (caller.signal?.aborted) return

  say('\n5. Ask once more. Only the person who saw the bug can say that it is gone.')
  const again = { again: attempt, phase: 'post-fix' }
  if (await ask(tour, `--again ${attempt} --phase post-fix`, again)) await conclude(tour)
}

/** The demo takes the next step itself, so it does not print the advice. */
function withoutNext(text: string): string {
  return text.replace(/\nNext: .*/g, '')
}

async function ask({ caller, say }: Tour, flags: string, input: object): Promise<AttemptReport | undefined> {
  const { attempt } = await perform(checkpoint, input, caller)
  say(`$ tapline checkpoint ${flags}`)
  say('Your turn, on the page: tap Start, then “Add my usual tip”, then Tapline’s badge to answer.')
  say(`\n$ tapline await ${attempt}`)
  for (;;) {
    const wait = { id: attempt, timeout: ANSWER_WAIT_SECONDS }
    const report = (await perform(awaitAnswer, wait, caller)) as AttemptReport
    if (caller.signal?.aborted || report.progress?.relay === false) return undefined
    say(withoutNext(renderReport(report)))
    if (report.state !== 'pending') return report.state === 'answered' ? report : undefined
  }
}

/** Returns the id of an attempt in which the person both triggered the bug and answered "Reproduced". */
async function askForBug(tour: Tour): Promise<string | undefined> {
  for (;;) {
    const report = await ask(tour, `--phase pre-fix --title "${QUESTION.title}" --step …`, QUESTION)
    if (!report) return undefined
    const showsBug = report.timeline.some(({ kind }) => kind === 'call')
    if (showsBug && report.result === 'reproduced') return report.attempt
    tour.say(
      showsBug
        ? `\nThe bug is in that evidence, but a fix is proven only against your own answer. Try again, and answer “Reproduced” if the total is ${WRONG_TOTAL}.`
        : `\nThe bug is not in that evidence. ${TAP_THE_BUTTON} after Start, and answer on the page.`,
    )
  }
}

/** Returns whether the replay could run. The rest of the tour does not depend on it. */
async function tryReplay(
  { caller, say }: Tour,
  attempt: string,
  flags: string,
  input: object,
): Promise<boolean> {
  say(`$ tapline replay ${attempt} --shows "${WRONG_TOTAL}" ${flags}`)
  // The shop has no Playwright, but the folder that the demo was started in may have one.
  const here = { ...caller, cwd: process.cwd() }
  try {
    say(withoutNext(renderReport(await perform(replay, { ...input, attempt, shows: WRONG_TOTAL }, here))))
    return true
  } catch (error) {
    if (!(error instanceof TaplineError)) throw error
    say(`${error.message}\n${error.hint}\nThe demo goes on without replays.`)
    return false
  }
}

async function conclude({ shop, caller, say }: Tour): Promise<void> {
  say('\n6. Check that nothing else broke, and get the verdict.\n$ tapline observe --wider -- node check.js')
  const check = await perform(observe, { wider: true, command: [process.execPath, 'check.js'] }, caller)
  say(`${check.attempt} ${check.result}. In your project, this is the test suite.`)
  const judged = await perform(verdict, {}, caller)
  say(`\n$ tapline verdict\n${withoutNext(verdict.render(judged, {}))}`)

  const outcome = judged.verdict === 'FIX_PROVEN' ? 'The fix is proven' : 'The fix is not proven'
  shop.end(
    outcome,
    'That is the end of the demo. The terminal shows the evidence, and you can close this page.',
  )
  try {
    const { seq } = await perform(reload, {}, caller)
    await perform(awaitAnswer, { device: true, since: seq, timeout: LAST_PAGE_WAIT_SECONDS }, caller)
  } catch (error) {
    // The person may have put the phone away already.
    if (!(error instanceof TaplineError)) throw error
  }
}

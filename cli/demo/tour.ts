import type { RelayStatus } from '../../relay/control/relay-status.ts'
import { TaplineError } from '../../relay/errors.ts'
import type { AttemptReport } from '../../relay/model/report.ts'
import { awaitAnswer } from '../../relay/operations/await.ts'
import { checkpoint } from '../../relay/operations/checkpoint.ts'
import { diff } from '../../relay/operations/diff.ts'
import { stop } from '../../relay/operations/lifecycle.ts'
import type { Caller } from '../../relay/operations/operation.ts'
import { perform } from '../../relay/operations/perform.ts'
import { reload } from '../../relay/operations/reload.ts'
import { start } from '../../relay/operations/start.ts'
import { statusExitCode } from '../../relay/operations/status.ts'
import { verdict } from '../../relay/operations/verdict.ts'
import { paragraph } from '../../relay/plain.ts'
import { findSession, projectRoot, savePointer } from '../../relay/store/project.ts'
import { renderReport } from '../../relay/text/report.ts'
import { observe } from '../observe/observe.ts'
import { type Flags, interruption } from '../terminal/command.ts'
import { openInBrowser } from '../terminal/open.ts'
import { printProgress, printResult } from '../terminal/output.ts'
import { terminalQr } from '../terminal/qr.ts'
import { openShop, type Shop } from './shop.ts'

const LAST_PAGE_WAIT_SECONDS = 5

type Say = (text: string) => void

/** Plays the agent's part of the loop, with the person at the phone. */
export async function runDemo(flags: Flags): Promise<void> {
  const say: Say = flags.json ? printProgress : (text) => void process.stdout.write(`${text}\n`)
  const interrupted = interruption()
  const shop = await openShop()
  const caller: Caller = {
    cwd: shop.root,
    session: flags.session,
    signal: interrupted,
    progress: printProgress,
  }
  try {
    say('Tapline demo: this checkout page has a bug that only a finger can trigger.\n\n$ tapline start')
    const started = await startRelay(shop, flags, caller, say)
    if (flags.json || !started.pairUrl)
      printResult(started, flags.json ? undefined : 'There is no address for a phone.')
    process.exitCode = statusExitCode(started)
    if (!started.pairUrl) return
    // So that `tapline logs` works here too, unless this folder has a session of its own.
    const here = findSession({ cwd: process.cwd() })
    if (!here || here.meta.root?.includes('tapline-demo-'))
      savePointer(projectRoot(process.cwd()), started.session, true)
    const isDrawn = process.stdout.isTTY && !flags.json
    say(
      paragraph(
        isDrawn && terminalQr(started.pairUrl),
        started.tellUser,
        !isDrawn && `QR image: ${started.qrFile}`,
      ),
    )
    if (!isDrawn && flags.open !== false) openInBrowser(started.viewerUrl)
    await tour(shop, caller, say)
    say(
      `\nRead the recording with \`tapline logs --session ${started.session}\`. For your own app, run \`tapline start <port>\`.`,
    )
  } finally {
    await perform(stop, {}, caller)
    shop.close()
  }
}

async function startRelay(shop: Shop, flags: Flags, caller: Caller, say: Say): Promise<RelayStatus> {
  const input = { ...flags, target: `127.0.0.1:${shop.port}`, foreground: true }
  const started = await perform(start, input, caller)
  if (!started.error || flags.lan) return started
  say(`${started.error.message}\nSo the demo uses --lan: the phone must be on this computer’s network.`)
  return perform(start, { ...input, cloudflared: undefined, origin: undefined, lan: true }, caller)
}

async function tour(shop: Shop, caller: Caller, say: Say): Promise<void> {
  async function ask(command: string, input: object): Promise<AttemptReport | undefined> {
    const { attempt } = await perform(checkpoint, input, caller)
    say(
      `\n$ tapline checkpoint ${command}\n$ tapline await ${attempt}\nOn the phone: tap Start, then “Pay now”, then the badge to answer.`,
    )
    for (;;) {
      const report = (await perform(awaitAnswer, { id: attempt, timeout: 3600 }, caller)) as AttemptReport
      if (caller.signal?.aborted || report.progress?.relay === false) return undefined
      say(`\n${renderReport(report).replace(/\nNext: .*$/, '')}`)
      if (report.state !== 'pending') return report.state === 'answered' ? report : undefined
    }
  }

  const steps = {
    title: 'Paying shows an error',
    step: ['Tap “Pay now” once', 'See whether a red message appears'],
  }
  const preFix = (): ReturnType<typeof ask> =>
    ask(`--phase pre-fix --title "${steps.title}" --expect checkout.submit`, {
      ...steps,
      phase: 'pre-fix',
      expect: ['checkout.submit'],
    })
  const showsBug = ({ timeline }: AttemptReport): boolean => timeline.some((line) => line.kind === 'error')
  let before = await preFix()
  while (before && !(showsBug(before) && before.result === 'reproduced')) {
    say(
      showsBug(before)
        ? '\nThe error is in that evidence, but a fix is proven only against your own answer. Try again, and answer “Reproduced” if the red message shows.'
        : '\nThe bug is not in that evidence. It needs a finger on “Pay now”: a mouse does not trigger it.',
    )
    before = await preFix()
  }
  if (!before) return

  say(
    `\nOne tap submitted twice: on touchend, and again on click. The fix removes a line from checkout.js:\n  - ${shop.fix()}`,
  )
  const after = await ask(`--again ${before.attempt} --phase post-fix`, {
    again: before.attempt,
    phase: 'post-fix',
  })
  if (!after) return
  const pair = { a: before.attempt, b: after.attempt }
  say(`\n$ tapline diff ${pair.a} ${pair.b}\n${diff.render(await perform(diff, pair, caller), pair)}`)
  await conclude(shop, caller, say)
}

async function conclude(shop: Shop, caller: Caller, say: Say): Promise<void> {
  say('\n$ tapline observe --wider -- node --check checkout.js')
  const check = await perform(
    observe,
    { wider: true, command: [process.execPath, '--check', 'checkout.js'] },
    caller,
  )
  say(`${check.attempt} ${check.result}. In your project, this is the test suite.`)
  const judged = await perform(verdict, {}, caller)
  say(`\n$ tapline verdict\n${verdict.render(judged, {}).replace(/\nNext: .*/g, '')}`)

  const outcome = judged.verdict === 'FIX_PROVEN' ? 'The fix is proven' : 'The fix is not proven'
  shop.end(
    outcome,
    'That is the end of the demo. The computer shows the evidence, and you can close this page.',
  )
  try {
    const { seq } = await perform(reload, {}, caller)
    await perform(awaitAnswer, { device: true, since: seq, timeout: LAST_PAGE_WAIT_SECONDS }, caller)
  } catch (error) {
    // The person may have put the phone away already.
    if (!(error instanceof TaplineError)) throw error
  }
}

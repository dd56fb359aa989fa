import { scryptSync } from 'node:crypto'
import type { Steps } from '../../probes/core/replay/steps.ts'
import type { Target } from '../../relay/config.ts'
import { isListening } from '../../relay/dev-server/upstream.ts'
import { TaplineError, UsageError } from '../../relay/errors.ts'
import { isPersons, requireAttempt } from '../../relay/model/attempt.ts'
import type { Trigger } from '../../relay/model/base/attempt-data.ts'
import { isMiniProgram } from '../../relay/model/base/mini-programs.ts'
import { notInMiniProgram } from '../../relay/model/mini-program-limits.ts'
import { hasDeepRecord, type ReplaySource } from '../../relay/model/replay/base/source.ts'
import type { Trial } from '../../relay/model/replay/judge.ts'
import { planOf } from '../../relay/model/replay/plan.ts'
import {
  chooseCriterion,
  firstCountedStep,
  latestReproduction,
  observePhone,
} from '../../relay/model/replay/trial.ts'
import type { State } from '../../relay/model/state.ts'
import { callerOperation } from '../../relay/operations/operation.ts'
import { requireSession } from '../../relay/store/project.ts'
import type { Recording } from '../../relay/store/recordings.ts'
import { readReplaySource } from '../../relay/store/replay-source.ts'
import { loadState } from '../../relay/store/snapshot.ts'
import { renderReport } from '../../relay/text/report.ts'
import { attemptExitCode } from '../attempt/input.ts'
import { startOwnAttempt } from '../attempt/own-attempt.ts'
import { loadPlaywright } from '../browser/load-playwright.ts'
import { deviceOptions, launchBrowser } from '../browser/playwright.ts'
import { readStorageState, targetOf, triggerParts } from '../browser/run-setup.ts'
import { conduct } from './conduct.ts'
import { fillsIn, type ReplayInput, replayInput, symptomIn } from './input.ts'
import { destinationOf } from './saved/save.ts'

const SPARE_SECONDS = 60

export const replay = callerOperation({
  name: 'replay',
  input: replayInput,
  async run(given, caller) {
    const session = requireSession(caller)
    const state = loadState(session)
    const source = requireSource(session, state, given.attempt)
    const original = source.attempt
    const plan = planOf(source, { fills: fillsIn(given), isLive: !!given.live })
    const input = { ...given, timeout: given.timeout ?? timeoutFor(plan.steps) }
    const { phase = 'pre-fix', title = `a replay of ${original.id}`, expect, expectAbsent } = input
    const trigger = triggerOf(source, input, session.meta.id)
    const phone = observePhone(source, plan.steps)
    const criterion = chooseCriterion(state, original, phone, symptomIn(input))
    const trial: Trial = {
      phase,
      original,
      phone,
      criterion,
      reproduction: latestReproduction(state, original, trigger),
    }
    if (input.why && !criterion) throw needsSymptom(original.id)

    const destination = input.out === undefined ? undefined : destinationOf(input.out, caller.cwd)
    const target = await requireListening(targetOf(session, input.url))
    const playwright = loadPlaywright(caller.cwd, input.browser)
    const device = input.device ? deviceOptions(playwright, input.device) : undefined
    const options = { ...device, storageState: readStorageState(input, caller) }
    const browser = await launchBrowser(playwright, input)
    try {
      const spec = { trigger, phase, title, steps: [], expect, expectAbsent, again: original.id }
      const attempt = await startOwnAttempt(session, spec, () => target)
      const setup = {
        browser,
        input,
        origin: target.origin,
        options,
        isDeep: hasDeepRecord(source),
        firstCounted: firstCountedStep(source, plan.steps),
        signals: [attempt.signal, caller.signal],
      }
      return await conduct({ session, source, plan, trial, setup, attempt, input, caller, destination })
    } finally {
      await browser.close()
    }
  },
  render: (report) => renderReport(report),
  exitCode: attemptExitCode,
})

function requireSource(session: Recording, state: State, id: string): ReplaySource {
  const attempt = requireAttempt(state, id)
  const refusal = (message: string, hint: string) => new TaplineError('nothing_to_replay', message, hint)
  if (attempt.trigger.type === 'replay')
    throw refusal(`${attempt.id} is itself a replay.`, `Run \`tapline replay ${attempt.again}\`.`)
  if (isPersons(attempt) && attempt.state === 'pending')
    throw refusal(`${attempt.id} has no answer yet.`, `Run \`tapline await ${attempt.id}\`.`)
  if (isMiniProgram(attempt.phone?.info)) throw notInMiniProgram('replay', 'nothing_to_replay')
  const source = isPersons(attempt) ? readReplaySource(session, state, attempt) : undefined
  if (source) return source
  throw refusal(
    `${attempt.id} holds nothing that a person did in a web page.`,
    'Replay a checkpoint that was done on a phone, or write a script for `tapline browse`.',
  )
}

function triggerOf({ attempt, phone }: ReplaySource, input: ReplayInput, sessionId: string): Trigger {
  // This hash is recorded, so use a slow one, from which a password is hard to guess.
  const fills = input.fill.length > 0 && scryptSync(JSON.stringify(input.fill), sessionId, 16).toString('hex')
  const what = JSON.stringify([attempt.id, fills || []])
  const conditions = [
    input.device ?? `an emulated ${phone.name}`,
    input.live && 'live',
    input.storageState && 'with a storage state',
  ]
  const device = conditions.filter(Boolean).join(', ')
  return { type: 'replay', ...triggerParts(what, device, input) }
}

function timeoutFor({ endAt, idle = [] }: Steps): number {
  const idleMs = idle.reduce((sum, [from, to]) => sum + to - from, 0)
  return Math.ceil(Math.max(0, endAt - idleMs) / 1000) + SPARE_SECONDS
}

function needsSymptom(id: string): UsageError {
  return new UsageError(
    'no_symptom',
    `--why must be able to tell when the bug is there, and ${id} has no error to go by.`,
    'Add --shows <text>, --lacks <text> or --freezes <ms>.',
  )
}

async function requireListening(target: Target): Promise<Target> {
  if (await isListening(target)) return target
  throw new TaplineError(
    'dev_server_down',
    `A replay runs today’s code, and nothing answers at ${target.origin}.`,
    'Start the dev server, or give its address with --url.',
  )
}

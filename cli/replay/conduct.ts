import { basename } from 'node:path'
import type { Page } from '@playwright/test'
import { errorMessage } from '../../relay/errors.ts'
import { requireAttempt } from '../../relay/model/attempt.ts'
import type { ReplaySource } from '../../relay/model/replay/base/source.ts'
import { judgeReplay, type Trial } from '../../relay/model/replay/judge.ts'
import { matchOf } from '../../relay/model/replay/match.ts'
import { type Plan, planWithLiveAnswers, reachesServer } from '../../relay/model/replay/plan.ts'
import type { AttemptReport } from '../../relay/model/verdict/report.ts'
import type { Caller } from '../../relay/operations/operation.ts'
import { listed, words } from '../../relay/plain.ts'
import type { Recording } from '../../relay/store/recordings.ts'
import { loadState } from '../../relay/store/snapshot.ts'
import { createIntake, type Intake } from '../attempt/intake.ts'
import type { OwnAttempt } from '../attempt/own-attempt.ts'
import { finishRun, saveArtifacts } from '../browser/run-setup.ts'
import { createServedCode, type ServedCode } from '../browser/served-code.ts'
import { caveatsOn } from './caveats.ts'
import { fillsIn, type ReplayInput } from './input.ts'
import { play, type Run, type Setup } from './play.ts'
import { type Destination, saveReplay } from './saved/save.ts'
import { serverSideOf, suspectsOf } from './server-side.ts'
import { findWhy, type Why } from './why.ts'

/** One `tapline replay`, with its attempt open and its browser running. */
export interface Job {
  session: Recording
  source: ReplaySource
  plan: Plan
  trial: Trial
  setup: Setup
  attempt: OwnAttempt
  input: ReplayInput
  caller: Caller
  /** Where `--out` saves the script. */
  destination: Destination | undefined
}

const PATIENCE_MS = 5000
/** When `--why` has removed something, an element may never appear, so these runs wait less. */
const UNRECORDED_PATIENCE_MS = 2000

/** Plays the plan, judges the run, and finishes the attempt. */
export async function conduct(job: Job): Promise<AttemptReport> {
  const { session, source, trial, setup, attempt, input, caller } = job
  const serverSide = await findServerSide(job)
  const plan = serverSide?.isLive ? planWithLiveAnswers(job.plan) : job.plan
  const isLive = reachesServer(plan)
  const code = servedCodeFor(job, attempt)
  let saved: Record<string, string> = {}
  async function atEnd(page: Page, hasFailed: boolean): Promise<void> {
    const wanted = { trace: input.trace, screenshot: input.screenshot ?? hasFailed }
    saved = await saveArtifacts(page, wanted, { session, attempt: attempt.id, caller })
  }
  const run = await play(setup, { plan, intake: attempt, code, patienceMs: PATIENCE_MS, atEnd })
  await attempt.flush()

  const match = matchOf(trial.phone, run.observed)
  const ruling = judgeReplay(trial, run, match)
  const noWhy = input.why && whyNotInquire(job, run, isLive)
  const why = input.why && !noWhy ? await inquire(job, plan, code) : undefined
  const caveats = [
    noWhy,
    why?.caveat,
    serverSide?.caveat,
    ...caveatsOn({ source, trial, run, input, result: ruling.result, isLive }),
    ...plan.caveats,
  ].filter((sentence) => typeof sentence === 'string')
  const answer = {
    ...ruling,
    outcome: words(ruling.outcome, save(job, plan, run)),
    match,
    symptom: trial.criterion?.symptom,
    needs: why?.needs,
    caveats: caveats.map((sentence) => attempt.masker.text(sentence)),
    unsent: run.unsent.length > 0 ? run.unsent : undefined,
    details: {
      live: isLive,
      spares: why?.spares,
      isCutShort: why?.caveat ? true : undefined,
      failedLoads:
        run.failedLoads.length > 0 ? run.failedLoads.map((name) => attempt.masker.text(name)) : undefined,
    },
  }
  return finishRun(attempt, answer, { saved, origin: setup.origin, reasons: run.reasons })
}

/** Returns a sentence that says where the script is. The attempt keeps its result even if saving fails. */
function save(
  { session, source, trial, setup, input, destination }: Job,
  plan: Plan,
  run: Run,
): string | undefined {
  if (!destination) return undefined
  try {
    saveReplay(destination, {
      source,
      trial,
      replayed: run.observed,
      failedLoads: showsBug(trial, run) ? run.failedLoads : [],
      origin: setup.origin,
      fills: fillsIn(input),
      isLive: !plan.traffic,
      hasLiveAnswers: !!plan.traffic?.isLive,
      isUnmasked: !!loadState(session).unmasked,
    })
    return `The script is ${input.out}, with the phone’s data in ${basename(destination.folder)}/. Look that over before you commit it.`
  } catch (error) {
    return `The script could not be saved: ${errorMessage(error)}.`
  }
}

function servedCodeFor({ session, setup }: Job, { journal }: Intake): ServedCode {
  return createServedCode(session, { origin: setup.origin, isTraced: setup.isDeep, journal })
}

function unrecordedIntake({ session, setup }: Job): Intake {
  return createIntake(session, () => ({ origin: setup.origin, path: '/' }))
}

function unrecordedSetup({ setup }: Job, isSlowed = true): Setup {
  const { input } = setup
  return { ...setup, input: { ...input, trace: undefined, cpu: isSlowed ? input.cpu : undefined } }
}

/** A changed file or an expected probe may belong to the server. An unrecorded run shows whether the page loads it. */
async function findServerSide(job: Job): Promise<ReturnType<typeof serverSideOf> | undefined> {
  const { session, source, plan, attempt } = job
  const state = loadState(session)
  const suspects = suspectsOf(
    state,
    source,
    requireAttempt(state, attempt.id),
    session.meta.root ?? job.caller.cwd,
  )
  if (!plan.traffic || suspects.files.length + suspects.probes.length === 0) return undefined
  const intake = unrecordedIntake(job)
  const code = servedCodeFor(job, intake)
  await play(unrecordedSetup(job), { plan, intake, code, patienceMs: UNRECORDED_PATIENCE_MS })
  return serverSideOf(suspects, code)
}

function showsBug(trial: Trial, run: Run): boolean {
  const match = { same: false, compared: [] }
  return judgeReplay({ ...trial, phase: 'pre-fix' }, run, match).result === 'reproduced'
}

/**
 * Says why `--why` will not run, if it will not.
 * It repeats state-changing requests to the real server only with `--live`.
 */
function whyNotInquire({ trial, setup, input }: Job, run: Run, isLive: boolean): string | undefined {
  if (setup.signals.some((signal) => signal?.aborted)) return '--why was interrupted before its first run.'
  if (!showsBug(trial, run)) return '--why has no cause to look for, as this replay does not show the bug.'
  if (!isLive || input.live || run.changing.length === 0) return undefined
  return `--why was left out, as each of its runs would send ${listed(run.changing, 2)} to the real server. Add --live to allow that.`
}

function inquire(job: Job, plan: Plan, code: ServedCode): Promise<Why> {
  const { trial, setup, input, caller } = job
  return findWhy(plan, {
    cpu: input.cpu,
    isInterrupted: () => setup.signals.some((signal) => signal?.aborted),
    progress: (text) => caller.progress?.(text),
    async showsBug(changed, isSlowed) {
      const options = {
        plan: changed,
        intake: unrecordedIntake(job),
        code,
        patienceMs: UNRECORDED_PATIENCE_MS,
      }
      return showsBug(trial, await play(unrecordedSetup(job, isSlowed), options))
    },
  })
}

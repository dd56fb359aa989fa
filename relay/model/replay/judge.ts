/** Decides from a replay whether the bug is there. docs/replay.md states the rules. */
import { PHASE_RESULTS, type Phase } from '../../../probes/core/wire.ts'
import { clip, listed, words } from '../../plain.ts'
import type { Attempt } from '../attempt.ts'
import { lastingPath } from '../base/addresses.ts'
import type { Answer } from '../base/attempt-data.ts'
import type { Match } from '../base/replay-data.ts'
import { isToolChatter } from '../kinds/network.ts'
import { isPageLoad } from './base/source.ts'
import { errorsIn, errorsMissingFrom, errorText } from './errors.ts'
import type { Observed } from './observed.ts'
import type { Criterion } from './symptom.ts'

export interface Played {
  observed: Observed
  /** Why some of the steps could not be done. */
  failure?: string | undefined
  /** Requests that would have changed something on a server, and so were not sent. */
  unsent: string[]
  /** The app's own pages, scripts and styles that did not load, as `/shop.js (500)`. */
  failedLoads: string[]
  isComplete: boolean
}

export interface Trial {
  phase: Phase
  original: Attempt
  phone: Observed
  criterion: Criterion | undefined
  /** The latest replay with the same steps and options that reproduced the bug. */
  reproduction: Attempt | undefined
}

type Ruling = Pick<Answer, 'result' | 'outcome' | 'note'>

/** The statuses that count as a failure. Any other status may be the correct response of a fixed server. */
const REFUSAL = /^(?:40[134]|5\d\d)$/
const NAME_IT = 'Name the symptom with --shows, --lacks or --freezes.'

function inconclusive(...sentences: (string | undefined)[]): Ruling {
  return { result: 'inconclusive', note: words(...sentences) }
}

export function judgeReplay(trial: Trial, played: Played, match: Match): Ruling {
  const { phase, original, criterion, reproduction } = trial
  const [present, absent] = PHASE_RESULTS[phase]
  if (!criterion?.symptom && !['reproduced', 'failed', 'captured'].includes(original.answer?.result ?? ''))
    return inconclusive(`The person did not see the bug in ${original.id}, so matching it shows nothing.`)
  if (!criterion) return judgeByMatch(trial, played, match)

  const { isThere, told } = criterion.signIn(played.observed)
  const outcome = `It ${told}.`
  const doubt = doubtAbout(trial, played, match, isThere)
  if (isThere === undefined || doubt) return inconclusive(played.failure, outcome, doubt)
  if (isThere) {
    // The error may be unrelated to the bug. If the screen has changed, the real bug may have been silent and be fixed.
    const hasChanged = match.partings?.some((one) => one.in === 'screen') && reproduction?.answer?.match?.same
    if (phase === 'post-fix' && !criterion.symptom && hasChanged)
      return inconclusive(outcome, 'But the screen has changed, so that error may not be the bug.', NAME_IT)
    return { result: present, outcome: words(outcome, played.failure) }
  }
  if (phase !== 'post-fix') return criterion.symptom ? { result: absent, outcome } : inconclusive(outcome)
  if (reproduction && hasHadSymptom(reproduction, criterion))
    return { result: absent, outcome: `${outcome} ${reproduction.id} had the bug with the same steps.` }
  return inconclusive(
    outcome,
    'But no replay with these options reproduced that before the fix, so it proves nothing.',
    `Undo the fix for a moment, and run tapline replay ${original.id}.`,
  )
}

/**
 * Whether an earlier replay had this symptom. A replay that fully matched the phone had all of the phone's
 * symptoms, except perhaps a freeze.
 */
function hasHadSymptom({ answer }: Attempt, { symptom }: Criterion): boolean {
  const isSame = JSON.stringify(answer?.symptom) === JSON.stringify(symptom)
  return isSame || (!!answer?.match?.same && symptom?.freezes === undefined)
}

/**
 * Why the result cannot be trusted. A symptom that was seen is certain, but an absence counts only if nothing
 * else could have caused it.
 */
function doubtAbout(
  trial: Trial,
  played: Played,
  match: Match,
  isThere: boolean | undefined,
): string | undefined {
  const { phase, phone, criterion, reproduction } = trial
  const { observed, failure, unsent, isComplete } = played
  const restsOnAbsence = criterion?.symptom?.lacks === undefined ? !isThere : isThere
  const isPass = phase === 'post-fix' && isThere === false
  if (!restsOnAbsence && !isPass) return undefined
  if (failure) return 'But not all of the steps were done.'
  const [error] = errorsMissingFrom(errorsIn(phone), errorsIn(observed))
  if (error) return `But it had an error that the phone did not: ${clip(errorText(error), 160)}.`
  if (!restsOnAbsence) return undefined
  if (!isComplete) return 'But its evidence is incomplete.'
  const held = unsent.filter((request) => !reproduction?.answer?.unsent?.includes(request))
  if (held.length > 0) return `But ${listed(held, 2)} was not sent, which may be why. --live sends it.`
  const mishap = mishapIn(trial, played, match)
  if (mishap) return mishap
  const endsBlank = ({ screens }: Observed): boolean => screens.at(-1)?.items.length === 0
  return endsBlank(observed) && !endsBlank(phone) ? 'But its page was blank at the end.' : undefined
}

/** Looks for signs that the server is broken, or that the replay is not signed in. */
function mishapIn({ phone, reproduction }: Trial, played: Played, match: Match): string | undefined {
  const { observed, failedLoads } = played
  const [asked, got] = [firstPathOf(phone), firstPathOf(observed)]
  if (asked && got && asked !== got)
    return `But it was sent from ${clip(asked, 60)} to ${clip(got, 60)}. If the phone was signed in, add --storage-state.`
  const known = [refusalsIn(phone), reproduction?.answer?.details?.failedLoads].flat()
  // If the screens match, the phone must have had the same failures.
  const looksSame = match.compared.includes('screen') && !match.partings?.some((one) => one.in === 'screen')
  const failed = [...failedLoads, ...refusalsIn(observed)].filter((one) => !known.includes(one))
  return failed.length > 0 && !looksSame
    ? `But ${listed([...new Set(failed)], 2)} failed, which may be why.`
    : undefined
}

function firstPathOf({ lines, since, stepTimes }: Observed): string | undefined {
  const load = since === stepTimes[0] ? lines.find(isPageLoad) : undefined
  return load && lastingPath(load.data.url)
}

function refusalsIn({ lines }: Observed): string[] {
  return lines.flatMap((line) => {
    if (line.kind !== 'network' || isToolChatter(line.data)) return []
    const { url, status } = line.data
    return REFUSAL.test(String(status)) ? failureName(url, status) : []
  })
}

export function failureName(url: string | undefined, status: unknown): string {
  return `${clip(lastingPath(url), 80)} (${status})`
}

function judgeByMatch({ phase, original, phone }: Trial, { failure }: Played, match: Match): Ruling {
  const { id } = original
  if (failure) return inconclusive(failure)
  if (phase === 'post-fix') {
    const change = match.same ? 'nothing that was compared has changed' : 'the change is below'
    return inconclusive(`${id} has no error or symptom to judge a fix by, and ${change}.`, NAME_IT)
  }
  if (!match.same) return inconclusive(`It differs from ${id}, which has no error to judge by.`, NAME_IT)
  const hasValues = phone.lines.some(({ kind, data }) => kind === 'probe' && data !== null)
  if (match.compared.includes('screen') || hasValues) return { result: PHASE_RESULTS[phase][0] }
  return inconclusive(`${id} has no screen, error or probe value to compare with.`)
}

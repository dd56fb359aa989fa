/**
 * What an output's "Next" line says. The loop is: ask once, read the recording, replay, fix, replay, ask once more,
 * run the wider checks, and get the verdict. A step that is done, or that cannot work for this attempt, is left out.
 */
import { words } from '../../plain.ts'
import { isPersons, openCheckpoint } from '../attempt.ts'
import { hasOnlyMiniPrograms, isMiniProgram } from '../base/mini-programs.ts'
import { isReplayable, repeatCommand, replaysOf } from '../triggers.ts'
import {
  type Case,
  type History,
  hasPassed,
  historyOf,
  replayToRepeat,
  resultOf,
  showsBug,
} from './history.ts'
import { type LikelySymptom, likelySymptom } from './likely-symptom.ts'
import type { AttemptReport } from './report.ts'

const WIDER = 'tapline observe --wider -- <the project’s tests>, then tapline verdict'
const UNKNOWN_SYMPTOM = {
  flag: '--shows "<the wrong text>"',
  condition: 'or with no flag if an error is the bug',
}

/**
 * Suggests the first replay of a person's reproduction, unless it has run, cannot run, or a fix has already been tried.
 */
export function firstReplayStep({ all, lead, trials }: History, symptom?: LikelySymptom): string | undefined {
  const isFixTried = trials.slice(trials.indexOf(lead)).some(({ phase }) => phase === 'post-fix')
  if (!isReplayable(lead) || replaysOf(all, lead).length > 0 || isFixTried) return undefined
  const { flag, condition } = symptom ?? UNKNOWN_SYMPTOM
  return words(`tapline replay ${lead.id}`, flag, condition && `(${condition})`)
}

function stepAfterFix(history: History): string {
  const preview = isMiniProgram(history.lead.phone?.info) ? ' and a new preview' : ''
  return `after the fix${preview}, ${repeatCommand(replayToRepeat(history) ?? history.lead)}`
}

/**
 * The next step in the case, for a read-only command.
 * Undefined if no checkpoint is open and no bug has been reproduced.
 */
export function stepInCase(facts: Case, symptom?: LikelySymptom): string | undefined {
  const open = openCheckpoint(facts)
  if (open) return `tapline await ${open.id}`
  const history = historyOf(facts)
  if (!history) return undefined
  const { all, lead, sinceFailure } = history
  if (sinceFailure.length === 0) return firstReplayStep(history, symptom) ?? stepAfterFix(history)
  const pass = sinceFailure.findLast((trial) => hasPassed(trial) && isPersons(trial) === isPersons(lead))
  if (!pass) return isPersons(lead) ? `ask the person once more: ${repeatCommand(lead)}` : 'tapline verdict'
  const isChecked = all.slice(all.indexOf(history.lastFailure)).some(({ wider }) => wider)
  return isChecked ? 'tapline verdict' : WIDER
}

/** A log point fires only when its line runs again. */
export function stepAfterLogPoint({ attempts }: Case, name: string): string {
  const shown = attempts.findLast((one) => isPersons(one) && (showsBug(one) || resultOf(one) === 'captured'))
  if (!shown) return `tapline browse <script>, or a checkpoint with --reload --expect ${name}`
  if (!isReplayable(shown)) return `tapline checkpoint --again ${shown.id} --expect ${name}`
  const { phase } = attempts.findLast(({ wider }) => !wider) ?? shown
  return words(`tapline replay ${shown.id}`, phase !== 'pre-fix' && `--phase ${phase}`)
}

/** The commands that have something to say about this attempt. */
function readingStep({ attempt, traced, inMiniProgram, deep, stored, kinds }: AttemptReport): string {
  const hasRecord = deep.state === 'sent' || deep.state === 'arriving'
  const commands = [
    (traced || (inMiniProgram && hasRecord)) && `tapline calls ${attempt}`,
    hasRecord && `tapline screen ${attempt}`,
    hasRecord && (stored || kinds.storage) && `tapline storage --attempt ${attempt}`,
  ].filter(Boolean)
  return commands.join(', ') || 'tapline show <seq> for detail'
}

function symptomOf({ timeline, preexisting, noise }: AttemptReport): LikelySymptom | undefined {
  const ignored = new Set([...preexisting, ...noise])
  const lines = timeline.filter(({ seq }) => !ignored.has(seq))
  return likelySymptom(
    lines,
    lines.some(({ kind, name }) => kind === 'error' && name !== 'resource'),
  )
}

function stepAfterReplay(report: AttemptReport, facts: Case): string | undefined {
  const { attempt, replayOf, result, phase, match, traced } = report
  if (result === 'passed') return stepInCase(facts)
  if (result === 'captured') return readingStep(report)
  if (result !== 'reproduced' && result !== 'failed') {
    if (phase === 'post-fix')
      return `tapline diff ${replayOf} ${attempt}; then ${stepInCase(facts) ?? 'try again'}`
    return `tapline diff ${replayOf} ${attempt}, to see where the replay diverges from the phone`
  }
  const isExplained = facts.attempts.some(({ again, answer }) => again === replayOf && answer?.needs)
  const hasLogged = report.timeline.some(({ kind }) => kind === 'probe')
  const ways = [
    (result === 'failed' || !match?.same) && traced && `tapline calls ${attempt}`,
    traced && !hasLogged && 'tapline logpoint add <file:line> <expression…> for a value that no call shows',
    result === 'reproduced' &&
      !isExplained &&
      `tapline replay ${replayOf} --why for which of the phone’s differences the bug needs`,
  ].filter(Boolean)
  const fix = `after the fix, tapline replay ${replayOf} --phase post-fix`
  return ways.length > 0 ? `${ways.join(', or ')}; ${fix}` : fix
}

export function stepAfterAttempt(report: AttemptReport, facts: Case & { target?: string }): string {
  const { attempt, trigger, result, wider, shortfall, inMiniProgram } = report
  const isFollowed = facts.attempts.at(-1)?.id !== attempt
  const later = isFollowed && stepInCase(facts, symptomOf(report))
  if (later) return later
  if (result === 'autopilot')
    return `this is no verdict. Verify it yourself with ${ownTriggers(facts, inMiniProgram)}`
  if (wider) return stepInCase(facts) ?? 'tapline verdict'
  if (shortfall) return shortfall[1]
  if (trigger === 'replay') return stepAfterReplay(report, facts) ?? 'tapline verdict'
  if (result === 'passed') return stepInCase(facts) ?? WIDER
  if (result === 'captured') return readingStep(report)
  if (result !== 'reproduced' && result !== 'failed')
    return 'change the steps or the hypothesis before you try again'
  if (trigger !== 'checkpoint' && trigger !== 'report')
    return `${readingStep(report)}; after the fix, the same with --phase post-fix`
  const step = stepInCase(facts, symptomOf(report)) ?? `after the fix, tapline checkpoint --again ${attempt}`
  return `${readingStep(report)}; ${step.startsWith('tapline') ? 'then ' : ''}${step}`
}

/** How the agent can run the app with no person. */
export function ownTriggers(facts: Case & { target?: string }, inMiniProgram = false): string {
  if (inMiniProgram || hasOnlyMiniPrograms(facts)) return 'tapline observe'
  return facts.attempts.some(isReplayable) ? 'tapline replay, browse or observe' : 'tapline observe or browse'
}

import type { Phase, Result } from '../../../probes/core/wire.ts'
import { type Attempt, isPersons } from '../attempt.ts'
import type { Answer, Evidence, Trigger } from '../base/attempt-data.ts'
import { streamKey } from '../base/envelope.ts'
import { isMiniProgram } from '../base/mini-programs.ts'
import { type BlindSpot, blindSpotsOf, mayHideProbes } from '../blind-spots.ts'
import { type DeepStatus, deepStatusOf, isDeep } from '../deep.ts'
import type { Line } from '../line.ts'
import { errorSignature, isEvidence } from '../line.ts'
import { staleCodeIn, storedCopyIn } from '../loaded-code.ts'
import { absentLogPoints } from '../log-points.ts'
import { noiseIn } from '../noise.ts'
import { newsOfPhone } from '../phone.ts'
import type { DeviceStatus } from '../presence.ts'
import type { State } from '../state.ts'
import { evidenceOf, probeCount } from '../tally.ts'
import { type Case, changeIn, historyOf } from './history.ts'
import { flawOf, type Shortfall, unusedChangeIn } from './proof.ts'

export interface Progress {
  relay: boolean
  seen: boolean
  started: boolean
  /** The answer has arrived, but some of the events that preceded it have not. */
  answered: boolean
  events: number
  addressChanged: boolean
  devices: Pick<DeviceStatus, 'id' | 'name' | 'state' | 'blockedMs'>[]
  /** The dev server's address, if nothing answers there. */
  devServerDown?: string
  /** Set if no relay is running: the command that resumes this session. */
  resume?: string
}

/** What `await` and the agent's own attempts return. */
export interface AttemptReport extends Partial<Omit<Answer, 'marks' | 'result'>> {
  attempt: string
  state: Attempt['state']
  phase: Phase
  title: string
  trigger: Trigger['type']
  wider?: boolean
  /** The person's attempt that a replay repeats. */
  replayOf?: string | undefined
  result?: Result
  /** The answering device, in words. */
  device?: string
  /** The device is a mini program, which the agent cannot run by itself. */
  inMiniProgram?: boolean | undefined
  /** What is unusual about the phone. Set for the phone's first attempt, and again whenever that changes. */
  phone?: string
  /** Describes data from an earlier page that this page read, if no timeline row shows the read. */
  stored?: string
  /** The name of each device by its id, when the events come from more than one. */
  senders?: Record<string, string>
  progress?: Progress
  /** Set for a report that existed before `await --report` began. Pass `since` to wait for the next report. */
  old?: { ageMs: number; since: number }
  /** Set while the phone still has to scan the pairing code. */
  pairUrl?: string
  evidence: Evidence
  deep: DeepStatus
  expected: string[]
  /** Why there is no evidence, or an expected probe is missing. */
  explanation?: string
  /** The agent's attempts whose commands ran throughout, and whose events count here too. */
  servers?: string[]
  /** Why a person's pass will not prove the fix. Reported at once, while the person still holds the phone. */
  shortfall?: Shortfall
  /** Says that the phone ran outdated copies of edited files. */
  stale?: string
  /** The app's scripts were instrumented, and the attempt has a call trace. */
  traced?: boolean
  /** What stood out in the call trace as its page loaded, before the attempt began. */
  atLoad?: Line[]
  /** A page was blocked for this long when the attempt closed. */
  blockedMs?: number | undefined
  proxy?: string
  origin?: string
  kinds: Record<string, number>
  /** The `seq` of each error that the page also had before the attempt. */
  preexisting: number[]
  /** The `seq` of each line that a dev server or Tapline's own reload caused, or that another line makes redundant. */
  noise: number[]
  /** How many lines from the middle of a very large attempt are left out of `timeline`. */
  omitted: number
  timeline: Line[]
  /** What to do next. Set once the attempt is answered. */
  next?: string | undefined
}

const WITHHELD = 'the deep record (the phone sends it only when the person taps Start or answers there)'

export function reportOn(attempt: Attempt, state: State & Case, timeline: Line[]): AttemptReport {
  const { id, phase, title, trigger, wider, expect, tally, proxy } = attempt
  const spots = blindSpotsOf(attempt, state)
  const deep = deepStatusOf(attempt, state)
  const blind = spots.map(({ text }) => text)
  if (deep.state === 'withheld' && attempt.answer) blind.push(WITHHELD)
  const evidence = { ...(attempt.evidence ?? evidenceOf(attempt)), blind }
  const kinds = { ...tally.kinds }
  for (const { kind } of timeline.filter(isDeep)) kinds[kind] = (kinds[kind] ?? 0) + 1
  const {
    marks: _marks,
    at: _at,
    device: answerer,
    ...answer
  } = (attempt.state === 'answered' && attempt.answer) || {}
  const device = state.devices[answerer ?? '']
  const servers = Object.entries(attempt.servers ?? {}).flatMap(([id, { spans }]) =>
    spans.length > 0 ? id : [],
  )
  return {
    attempt: id,
    state: attempt.state,
    phase,
    title,
    trigger: trigger.type,
    wider,
    replayOf: trigger.type === 'replay' ? attempt.again : undefined,
    ...answer,
    device: device && `${device.name}, ${device.browser}`,
    inMiniProgram: isMiniProgram(attempt.phone?.info) || undefined,
    phone: isPersons(attempt) ? newsOfPhone(attempt, state.attempts) : undefined,
    senders: tally.devices.length > 1 ? namesOf(tally.devices, state) : undefined,
    evidence,
    deep,
    expected: expect,
    servers: attempt.answer && servers.length > 0 ? servers : undefined,
    explanation:
      attempt.state === 'answered' ? explain(attempt, evidence, state, timeline, spots) : undefined,
    shortfall:
      isPersons(attempt) && attempt.answer?.result === 'passed' ? flawOfPass(attempt, state) : undefined,
    stale: staleCodeIn(attempt),
    blockedMs: attempt.blockedMs,
    proxy,
    origin: state.origin,
    kinds,
    preexisting: timeline.filter((line) => isOldError(line, attempt, state)).map((line) => line.seq),
    noise: noiseIn(attempt, timeline),
    omitted: Math.max(
      0,
      tally.events -
        timeline.filter((line) => isEvidence(line) && !isDeep(line) && line.kind !== 'gap').length,
    ),
    timeline,
  }
}

/** Whether the page also had this error before the attempt. */
export function isOldError(
  line: Line,
  { lookback, openedSeq }: Attempt,
  { backgroundErrors }: State,
): boolean {
  return (backgroundErrors[errorSignature(line) ?? ''] ?? Infinity) < (lookback?.fromSeq ?? openedSeq)
}

function flawOfPass(pass: Attempt, state: Case): Shortfall | undefined {
  const history = historyOf(state)
  return flawOf(pass, history ? changeIn(history, pass) : []) ?? (history && unusedChangeIn(pass, history))
}

/** Two phones of one model are told apart by their ids. */
function namesOf(ids: string[], { devices }: State): Record<string, string> {
  const names = ids.map((id) => devices[id]?.name ?? id)
  const isAlike = new Set(names).size < names.length
  return Object.fromEntries(ids.map((id, i) => [id, `${names[i]}${isAlike ? ` ${id.slice(0, 5)}` : ''}`]))
}

/** Explains a missing probe that did fire, but not as part of the person's steps. */
function explainUncounted({ id, tally, firedUnder }: Attempt, missing: string[]): string | undefined {
  for (const name of missing) {
    if (probeCount(tally, name) > 0)
      return `${name} fired only before the person tapped Start. If it belongs to the page’s start-up, use \`tapline checkpoint --again ${id} --expect-at-load ${name}\`.`
    const other = firedUnder?.[`:${name}`]
    if (other)
      return `${name} fired under the agent’s own ${other}, which does not count here. A server’s probes count if it runs from before the person begins until they answer, while the agent runs nothing else.`
  }
  return undefined
}

function absenceText({ tally }: Attempt, unseen: string): string {
  if (unseen) return `No missing probe fired in the page. It may have fired unseen in ${unseen}.`
  // That server may hand a request on to another.
  const where = tally.calledServer ? ' in the page, or in the server whose output is recorded' : ''
  return `The evidence is complete, so the missing code did not run${where}.`
}

/**
 * Explains missing evidence.
 * An agent will assume that the code did not run, so say that only if no other cause is possible.
 */
function explain(
  attempt: Attempt,
  { events, missing, complete }: Evidence,
  state: State,
  timeline: Line[],
  spots: BlindSpot[],
): string | undefined {
  // Explain an absent log point, preferring an expected one.
  // Others are mentioned too, as their silence could be misread.
  const absent = absentLogPoints(attempt, state)
  const aboutPoint = [...missing, ...absent.keys()].map((name) => absent.get(name)).find(Boolean)
  if (aboutPoint && missing.every((name) => absent.has(name))) return aboutPoint
  if (events > 0 && missing.length === 0) return undefined
  const unseen = [...new Set(spots.filter(mayHideProbes).map(({ what }) => `the ${what}`))].join(' or ')
  const didNotRun = missing.length > 0 ? (aboutPoint ?? absenceText(attempt, unseen)) : undefined
  if (!isPersons(attempt)) return complete ? didNotRun : undefined
  const uncounted = explainUncounted(attempt, missing)
  if (uncounted) return uncounted

  if (Object.keys(state.devices).length === 0) {
    return state.paired
      ? 'A phone paired, but no probe ran in its page: the page may come from a cache or from another address. Silence proves nothing.'
      : 'No phone was connected, so nothing could be recorded. Silence proves nothing.'
  }
  if (!attempt.seen && attempt.tally.devices.length === 0) {
    return 'No phone showed the card or sent anything: none had a page with the probe open. Silence proves nothing.'
  }
  if (!complete)
    return `The evidence is incomplete, so a missing probe may have fired. What arrives late is in \`tapline logs --attempt ${attempt.id}\`.`

  if (didNotRun && staleCodeIn(attempt)) return 'The page is stale, so it may lack the missing probe.'
  const streams = new Set(
    timeline.flatMap((line) => (line.device ? streamKey(line.device, line.stream ?? '') : [])),
  )
  for (const stream of Object.keys(attempt.answer?.marks ?? {}))
    streams.add(streamKey(attempt.answer?.device, stream))
  const freshAt = Math.max(...[...streams].map((key) => state.streams[key]?.freshAt ?? 0))
  if (streams.size > 0 && freshAt < (attempt.code?.changedAt ?? 0)) {
    return `The page is stale: it was loaded before the last edit, and may lack the probe. Try \`tapline checkpoint --again ${attempt.id}\`, which reloads it.`
  }
  const stored = attempt.loaded && storedCopyIn(attempt.loaded, attempt.code?.changedAt ?? 0)
  if (didNotRun && stored)
    return `The missing code did not run, or the phone lacks it: it ran ${stored}, perhaps before the last edit.`
  if (
    didNotRun &&
    !attempt.loaded &&
    timeline.some((line) => line.kind === 'navigation' && line.data.serviceWorker)
  ) {
    return 'The missing code did not run, or the page’s service worker served an older copy of it.'
  }
  if (!didNotRun && unseen)
    return `No tap, request or log was recorded in the page. Code may have run unseen in ${unseen}.`
  return (
    didNotRun ??
    'The phone was connected and recording, and there was no tap, request or error: no code that logs ran.'
  )
}

/** Tracks the deep record's delivery: which devices were allowed to send it, and how much has arrived. */

import type { Attempt, DeepOfAttempt } from './attempt.ts'
import { isMiniProgram } from './base/mini-programs.ts'
import type { Line } from './line.ts'

/** What has arrived of one page's deep record. */
export interface DeepStream {
  /** The highest `deepN` that is stored or counted as lost. */
  n: number
  firstSeq: number
  lastSeq: number
  /** When the latest loss ended. */
  lostUntil?: number
  /** The page has closed, and everything that it saved has arrived. */
  isEnded?: boolean
}

/** The delivery status of an attempt's deep record. */
export interface DeepStatus extends Pick<DeepOfAttempt, 'wholeFrom' | 'missingPages' | 'isOfLaunches'> {
  /**
   * `off`: the session is light, or no probe keeps a deep record. `withheld`: nobody took part on a phone.
   * `arriving`: a phone has more to send. `sent`: every phone has sent all that it kept.
   */
  state: 'off' | 'withheld' | 'arriving' | 'sent'
}

interface Page {
  device?: string
  isTopPage?: boolean
  away?: string
  deep?: DeepStream
}

interface Folded {
  attempts: Attempt[]
  streams: Record<string, Page>
  devices: Record<string, { info: Record<string, unknown> }>
}

export function isDeep(line: Pick<Line, 'deepN'>): boolean {
  return line.deepN !== undefined
}

/** The person tapped Start, answered or reported on this device, which allows it to send its deep record. */
export function foldRelease(state: Folded, attempt: Attempt, device: string): void {
  if (attempt.light || !state.devices[device]?.info.deep) return
  attempt.deep ??= { awaited: [] }
  if (!attempt.deep.awaited.includes(device)) attempt.deep.awaited.push(device)
}

export function foldDeepLine(state: Folded, line: Line, page: Page): void {
  page.deep ??= { n: 0, firstSeq: line.seq, lastSeq: line.seq }
  page.deep.n = Math.max(page.deep.n, line.deepN ?? 0)
  page.deep.lastSeq = line.seq
  if (!line.device) foldOwnDeepLine(state, line)
  if (line.kind !== 'deep') return
  if (line.name === 'lost') page.deep.lostUntil = line.at
  else if (line.name === 'left') page.deep.isEnded = true
  else if (line.name === 'sent') for (const attempt of state.attempts) foldSent(state, attempt, line, page)
}

/** The agent's own browser needs no consent, and sends its whole deep record before its attempt ends. */
function foldOwnDeepLine({ attempts }: Folded, { attempt: id, kind, name, at }: Line): void {
  const attempt = attempts.findLast((one) => one.id === id)
  if (!attempt) return
  attempt.deep ??= { awaited: [] }
  if (kind === 'deep' && name === 'lost') attempt.deep.wholeFrom = at
}

function foldSent(
  { streams, devices }: Folded,
  attempt: Attempt,
  { device = '', seq }: Line,
  sender: Page,
): void {
  const { deep, answer, cancelledAt, tally } = attempt
  if (!deep?.awaited.includes(device) || !(answer || cancelledAt)) return
  deep.awaited = deep.awaited.filter((other) => other !== device)
  deep.sentSeq = seq
  for (const page of (tally.streams ?? []).map((key) => streams[key])) {
    if (page?.device !== device) continue
    if (page.deep?.lostUntil) deep.wholeFrom = Math.max(deep.wholeFrom ?? 0, page.deep.lostUntil)
    // A mini program gets no event when it is closed, but only one launch runs at a time.
    const isLaunch = isMiniProgram(devices[device]?.info)
    const hasClosed = isLaunch || (page.isTopPage && page.away === 'gone')
    if (!hasClosed || page.deep?.isEnded || page === sender) continue
    deep.missingPages = (deep.missingPages ?? 0) + 1
    if (isLaunch) deep.isOfLaunches = true
  }
}

export function deepStatusOf({ deep, light, tally }: Attempt, { devices }: Folded): DeepStatus {
  if (deep) {
    const { awaited, wholeFrom, missingPages, isOfLaunches } = deep
    return { state: awaited.length > 0 ? 'arriving' : 'sent', wholeFrom, missingPages, isOfLaunches }
  }
  const isKept = !light && tally.devices.some((device) => devices[device]?.info.deep)
  return { state: isKept ? 'withheld' : 'off' }
}

import { clip } from '../plain.ts'
import type { Attempt } from './attempt.ts'
import { shortUrl } from './base/addresses.ts'
import type { LineOf } from './line.ts'

/** Something that took part in an attempt, and was not recorded. */
export interface BlindSpot {
  /** Such as `worker` or `server`. */
  what: string
  text: string
  /** The line in which a page first reported the blind spot. */
  seq: number
}

const MAX_FOR_A_PAGE = 20
/** Code runs in these, so a probe may have fired there unseen. */
const RUNS_CODE = ['worker', 'service worker', 'frame', 'hidden frame', 'server', 'other server']
/** Most pages have some of these, for analytics and the like. They are reported only if an expected probe is missing. */
const USUALLY_IDLE = ['hidden frame', 'other server']

export function foldBlindSpot(
  page: { blind?: BlindSpot[] },
  { name, data, seq }: LineOf<'blind'>,
  origin?: string,
): void {
  const subject = shortUrl(data.subject, origin)
  const text = `${clip(name, 30)} ${clip(subject, 80)} (${clip(data.why, 80)})`
  page.blind ??= []
  if (page.blind.length < MAX_FOR_A_PAGE && !page.blind.some((spot) => spot.text === text))
    page.blind.push({ what: name, text, seq })
}

export function blindSpotsOf(
  attempt: Attempt,
  { streams }: { streams: Record<string, { blind?: BlindSpot[] }> },
): BlindSpot[] {
  const until = attempt.closedSeq ?? Infinity
  const inPages = (attempt.tally.streams ?? [])
    .flatMap((key) => streams[key]?.blind ?? [])
    .filter(({ seq }) => seq <= until)
  const others = (attempt.tally.otherServers ?? []).map((host) => ({
    what: 'other server',
    text: `the server at ${clip(host, 80)}`,
    seq: attempt.openedSeq,
  }))
  const spots = [...inPages, ...serverSpots(attempt), ...others].filter(
    ({ what }) => !USUALLY_IDLE.includes(what) || attempt.evidence?.missing.length,
  )
  return [...new Map(spots.map((spot) => [spot.text, spot])).values()]
}

export function mayHideProbes({ what }: BlindSpot): boolean {
  return RUNS_CODE.includes(what)
}

function serverSpots({ tally, servers = {}, hasServerOutput, openedSeq, evidence }: Attempt): BlindSpot[] {
  const isHeard = hasServerOutput || Object.values(servers).some(({ spans }) => spans.length > 0)
  // Any page may have been rendered on the server, which matters only if an expected probe is missing.
  const mayHaveRun = tally.calledServer || (tally.loadedDocument && !!evidence?.missing.length)
  if (!mayHaveRun || isHeard) return []
  const text = 'the server’s output (give it to start, with --log <file> or -- <command>)'
  return [{ what: 'server', text, seq: openedSeq }]
}

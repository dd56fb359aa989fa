import type { Evidence, Reason } from '../model/base/attempt-data.ts'
import { blockedText } from '../model/presence.ts'
import type { AttemptReport, Progress } from '../model/verdict/report.ts'
import { clip, duration, paragraph, plural, quote } from '../plain.ts'
import { arrivingText, holesText } from './deep.ts'
import { digest } from './digest.ts'
import { formatRow, summariseLine } from './event.ts'
import { nextLine } from './next-line.ts'
import { devServerDownText, scanRequest } from './pairing.ts'
import { replayText } from './replay.ts'

const MAX_BYTES = 4000
const FOOTER_BYTES = 250
const BLIND_SPOTS_SHOWN = 3

const INSTRUMENTED =
  'The app’s code was instrumented to trace its calls, which slows it a little. If the bug depends on timing, try again after tapline start --light.'

const REASONS: Record<Reason, string> = {
  gap: 'some were lost',
  paused: 'recording was paused',
  not_flushed: 'a phone did not confirm that it had sent everything',
  address_changed: 'the address changed, so unsent events could not arrive',
}

export function renderReport(report: AttemptReport, focus?: string): string {
  const { attempt, state, timeline, origin, expected, preexisting, senders, kinds } = report
  if (state === 'cancelled') return `${attempt} was cancelled.`
  if (state === 'pending' && !isPersons(report))
    return `${attempt} is still being run by its command. If that was killed, run tapline cancel ${attempt}. Next: tapline await ${attempt}`
  if (report.progress) return pendingText(report, report.progress)

  const head = paragraph(
    report.old &&
      `This report is ${duration(report.old.ageMs)} old: it came before this command. If you have read it already, wait for the next: tapline await --report --since ${report.old.since}`,
    `${attempt} ${report.result} (${answerer(report)}). ${evidenceText(report.evidence, expected.length)}`,
    report.blockedMs !== undefined &&
      `At the answer the phone was ${blockedText(report.blockedMs)}. If the page recovers, its freeze will be in tapline logs --attempt ${attempt}.`,
    blindText(report.evidence),
    report.deep.state === 'arriving' ? arrivingText(attempt) : holesText(report.deep),
    report.phone && `This phone: ${clip(report.phone, 450)}.`,
    report.stored && clip(report.stored, 600),
    report.note && `Note: ${quote(report.note, 600)}`,
    report.outcome && clip(report.outcome, 500),
    replayText(report),
    report.servers &&
      `Includes the probes of ${clip(report.servers.join(', '), 60)}, which ran throughout as a server does.`,
    report.stale && clip(report.stale, 350),
    report.explanation && clip(report.explanation, 450),
    report.shortfall && `No proof yet: ${clip(report.shortfall[0], 200)}`,
    report.proxy && clip(report.proxy, 300),
    report.traced && isPersons(report) && report.result === 'not_reproduced' && INSTRUMENTED,
    ...(report.atLoad ?? []).map((line) => formatRow(line, 'at load', summariseLine(line))),
  )
  const bytes = MAX_BYTES - Buffer.byteLength(paragraph(head, nextLine(report.next))) - FOOTER_BYTES
  const noise = new Set(focus ? [] : report.noise)
  const lines = timeline.filter(({ seq }) => !noise.has(seq))
  const { rows, shown } = digest(lines, { bytes, origin, expected, preexisting, senders, focus })
  for (const { kind } of timeline.filter(({ seq }) => noise.has(seq)))
    shown.set(kind, (shown.get(kind) ?? 0) + 1)
  const leftOut = Object.entries(kinds)
    .map(([kind, count]) => [kind, count - (shown.get(kind) ?? 0)] as const)
    .filter(([, count]) => count > 0)
    .map(([kind, count]) => `${count} ${kind}`)
  return paragraph(
    head,
    ...rows,
    leftOut.length > 0 &&
      `Left out: ${leftOut.join(', ')}. See tapline logs --attempt ${attempt}, or await ${attempt} --focus <text>.`,
    nextLine(report.next),
  )
}

function answerer({ via, device, automated }: AttemptReport): string {
  if (via === 'device')
    return `answered on ${clip(device ?? 'a phone', 90)}${automated ? ', by an automated browser' : ''}`
  if (via === 'chat') return 'relayed from chat'
  return via === 'viewer' ? 'answered in the viewer' : 'run by the agent'
}

export function evidenceText(
  { complete, reasons, events, lost, missing, unexpected }: Evidence,
  expected: number,
): string {
  const names = (probes: string[]): string => clip(probes.join(', '), 160)
  const counts = [
    plural(events, 'event'),
    lost > 0 && `${lost} lost`,
    expected > 0 && `${expected - missing.length} of ${expected} expected probes`,
  ]
  const state = complete
    ? 'complete'
    : `INCOMPLETE (${reasons.map((reason) => `${reason}: ${REASONS[reason]}`).join('; ')})`
  return [
    `Evidence ${state}: ${counts.filter(Boolean).join(', ')}.`,
    missing.length > 0 && `Missing: ${names(missing)}.`,
    unexpected.length > 0 && `Fired, though expected absent: ${names(unexpected)}.`,
  ]
    .filter(Boolean)
    .join(' ')
}

function blindText({ blind = [] }: Evidence): string | undefined {
  if (blind.length === 0) return undefined
  const more =
    blind.length > BLIND_SPOTS_SHOWN ? `; and ${blind.length - BLIND_SPOTS_SHOWN} more in --json` : ''
  return `Not recorded: ${clip(blind.slice(0, BLIND_SPOTS_SHOWN).join('; '), 400)}${more}.`
}

function isPersons({ trigger }: AttemptReport): boolean {
  return trigger === 'checkpoint' || trigger === 'report'
}

function cardText({ answered, started, seen }: Progress): string {
  if (answered) return 'answered, and the last events are on their way'
  if (started) return 'the person has started'
  return seen ? 'the card is on the phone' : 'no phone has shown the card'
}

function pendingText({ attempt, pairUrl }: AttemptReport, progress: Progress): string {
  const { relay, addressChanged, events, devices, devServerDown, resume } = progress
  const stateWords = {
    connected: 'connected',
    background: 'in the background',
    offline: devServerDown ? 'not connected' : 'offline',
  }
  const phones = devices.map(
    ({ name, state, blockedMs }) =>
      `${clip(name, 40)} is ${blockedMs === undefined ? stateWords[state] : blockedText(blockedMs)}`,
  )
  return paragraph(
    `${attempt} is still pending: ${cardText(progress)}, ${plural(events, 'event')} so far. ${phones.slice(0, 5).join(', ') || 'No phone is paired'}.`,
    addressChanged && 'The address has changed, so the phone must scan again. The checkpoint carries over.',
    devServerDown && devServerDownText(devServerDown),
    scanRequest(pairUrl),
    relay
      ? `Pending is not an answer. Next: tapline await ${attempt}`
      : `The relay is not running, so no phone can answer. Next: ${resume}`,
  )
}

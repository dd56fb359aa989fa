import type { RelayStatus, Status } from '../control/relay-status.ts'
import { type DeviceStatus, stateText } from '../model/presence.ts'
import { clip, paragraph, plural, quote } from '../plain.ts'
import { devServerDownText, isLocalLink } from '../text/pairing.ts'

export function deviceLabel({ name, browser }: Pick<DeviceStatus, 'name' | 'browser'>): string {
  return clip(`${name}, ${browser}`, 90)
}

function addressText({ tunnel, pairUrl, target }: RelayStatus): string {
  const serving = target ? `Serving ${target}` : 'No dev server is proxied (give `tapline start` its port)'
  if (tunnel.state === 'failed') return `${serving}. The relay runs, but the tunnel does not.`
  if (!pairUrl) return `${serving}. The tunnel is still starting${tunnel.reason ? `: ${tunnel.reason}` : '.'}`
  const warning = tunnel.reason && `Warning: ${tunnel.reason} ${tunnel.hint ?? ''}`.trim()
  return paragraph(
    `${serving}${tunnel.state === 'off' ? '' : `. Tunnel ${tunnel.state}`}.`,
    warning,
    `Pairing link: ${pairUrl}`,
  )
}

function conversationsText({ conversations }: RelayStatus): string | undefined {
  if (!conversations) return undefined
  const { count, postUrl, listUrl } = conversations
  return `Storing conversations, unmasked: ${count || 'none'} so far. Post their events to ${postUrl}, and list them at ${listUrl}.`
}

function followedText({ source, what, ending }: RelayStatus['followed'][number]): string {
  const name = clip(what, 120)
  if (ending) return `${name} ${ending}. \`tapline logs --kind output\` has what it printed.`
  return `${source === 'command' ? 'Running' : 'Following'} ${name}, and recording what it prints.`
}

function nextStep(status: RelayStatus): string | undefined {
  const { checkpoint, tunnel, devices, conversations, attempts, target, pairUrl } = status
  if (conversations?.only)
    return conversations.count > 0
      ? 'tapline view, or tapline sessions list'
      : 'run your agent, then tapline view'
  if (tunnel.state === 'failed') return undefined
  if (tunnel.state === 'starting') return 'tapline status'
  if (checkpoint) return `tapline await ${checkpoint.attempt}`
  const ask = 'tapline checkpoint --phase pre-fix --title "…" --step "…"'
  if (attempts.some(({ result, phase }) => result === 'reproduced' || phase === 'post-fix'))
    return 'tapline verdict, which says what is left to do'
  const last = attempts.at(-1)
  if (last?.result === 'captured') return `tapline await ${last.attempt} shows what was captured`
  if (devices.some((device) => device.state === 'connected')) return ask
  if (!isLocalLink(pairUrl)) return `tapline await --device, or ${ask}`
  const own = target ? 'tapline browse <script>' : 'tapline observe --phase pre-fix -- <command>'
  return `${own}, or to ask a person, ${ask}`
}

/** `extra` goes before the next step. */
export function renderStatus(status: Status, extra?: string): string {
  const { session, events, checkpoint, attempts, torn } = status
  const history = paragraph(
    checkpoint && `Open checkpoint: ${checkpoint.attempt} ${checkpoint.phase} ${quote(checkpoint.title)}`,
    attempts.length > 0 &&
      `Attempts: ${attempts.map(({ attempt, phase, result, state }) => `${attempt} ${phase} ${result ?? state}`).join('; ')}`,
    torn > 0 && `Skipped ${plural(torn, 'torn line')} in the recording.`,
  )
  if (!status.running) return paragraph(`Session ${session}: ${plural(events, 'event')}.`, history)
  const next = nextStep(status)
  return paragraph(
    status.conversations?.only
      ? `Session ${session} is running at ${status.localUrl}, until \`tapline stop\`.`
      : `Session ${session}: ${plural(events, 'event')}. ${addressText(status)}`,
    conversationsText(status),
    status.warning && `Warning: ${status.warning}`,
    // An older relay's status has no `followed`.
    ...(status.followed ?? []).map(followedText),
    status.devServerDown && devServerDownText(status.devServerDown),
    status.full &&
      'The recording is full: only answers are still stored. Begin another: add --new to your `tapline start` command.',
    ...status.devices
      .slice(0, 5)
      .map(
        (device) => `Device: ${deviceLabel(device)}, ${stateText(device)}${device.paused ? ', paused' : ''}`,
      ),
    ...status.refusals.map(
      ({ path, reason, count }) =>
        `Refused ${clip(path, 80)}${count > 1 ? ` (${count} times)` : ''}: ${reason}`,
    ),
    history,
    extra,
    next && `Next: ${next}`,
  )
}

function pairingText({ qrFile, tellUser, reportUrl, pairUrl }: RelayStatus, forAgent: boolean): string {
  return paragraph(
    forAgent && qrFile && `QR image: ${qrFile}`,
    forAgent && pairUrl && `Tell the user: ${tellUser}`,
    reportUrl && `Report address, for an app that is not proxied: ${reportUrl}`,
  )
}

export function renderStarted(status: RelayStatus, { forAgent = true } = {}): string {
  const { localUrl, session, logDir, logFile, healthUrl, conversations } = status
  return renderStatus(
    status,
    paragraph(
      !conversations?.only && pairingText(status, forAgent),
      conversations && `An agent in any language can record a masked run by posting to ${localUrl}/runs.`,
      `LOG_SERVER_URL=${localUrl}\nSESSION_ID=${session}\nLOG_DIR=${logDir}\nLOG_FILE=${logFile}\nHEALTH_URL=${healthUrl}`,
    ),
  )
}

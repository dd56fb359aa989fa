import { TaplineError } from '../errors.ts'
import type { Connector } from './connector.ts'
import { OR_LAN, updateHint } from './remedies.ts'

type ConnectorOutput = Pick<Connector, 'facts' | 'log'>

const CHECK_INTERNET =
  'Check the internet connection, then run `tapline restart`. cloudflared ignores HTTP_PROXY and HTTPS_PROXY.'
const TRY_LATER = 'Wait a few minutes, then run `tapline restart`.'

/** What cloudflared prints as it gives up, in old and new wording. The first match wins. */
const KNOWN_EXITS = [
  {
    pattern: /status_code="429|provisioning failed with status 429/,
    code: 'tunnel_rate_limited',
    reason: 'Cloudflare is limiting how many tunnels this network may create.',
    hint: TRY_LATER,
  },
  {
    pattern: /failed to request quick Tunnel.*(x509|certificate)/,
    code: 'tunnel_api_intercepted',
    reason:
      "Something on this network answers for Cloudflare's tunnel service with an untrusted certificate.",
    hint: 'Sign in to the Wi-Fi, or leave the VPN or proxy that inspects HTTPS, then run `tapline restart`.',
  },
  {
    pattern: /failed to request quick Tunnel/,
    code: 'tunnel_api_unreachable',
    reason: "cloudflared could not reach Cloudflare's tunnel service.",
    hint: CHECK_INTERNET,
  },
  {
    pattern: /failed to (unmarshal|parse) quick Tunnel|quick tunnel provisioning failed/,
    code: 'tunnel_refused',
    reason: 'Cloudflare declined to create a tunnel, because of an outage or a rate limit.',
    hint: TRY_LATER,
  },
  {
    pattern: /Could not lookup srv records/,
    code: 'tunnel_dns_failed',
    reason: "This computer's DNS server could not find Cloudflare's tunnel servers.",
    hint: 'Switch to another DNS server, such as 1.1.1.1, then run `tapline restart`.',
  },
]

/** Any exit that Tapline did not ask for is a failure, even with code 0. */
export function explainExit({ facts, log }: ConnectorOutput, version: string): TaplineError {
  if (facts.rejectedFlag) {
    const reason = `cloudflared ${version} does not know --${facts.rejectedFlag}, so it is probably too old.`
    return failure('cloudflared_too_old', reason, updateHint())
  }
  const last = log.tail.findLast((line) => line.trim())?.slice(0, 300)
  const words = last ? `Its last line was: ${last}` : 'It printed nothing.'
  const known = KNOWN_EXITS.find(({ pattern }) => log.tail.some((line) => pattern.test(line)))
  if (known) return failure(known.code, `${known.reason} (cloudflared: ${last})`, known.hint)
  return failure(
    'cloudflared_exited',
    `cloudflared exited with code ${facts.exitCode ?? 'unknown'}. ${words}`,
    `${last ? `See ${log.path}` : 'Install cloudflared again'}, then run \`tapline restart\`.`,
  )
}

export function noHostname(): TaplineError {
  return failure(
    'tunnel_api_unreachable',
    "Cloudflare's tunnel service gave no address in time.",
    CHECK_INTERNET,
  )
}

export function notConnected({ facts, log }: ConnectorOutput): TaplineError {
  if (!facts.metricsPort) {
    const reason =
      'cloudflared got an address, but never named its metrics port, so Tapline cannot check the connection.'
    return failure('cloudflared_stalled', reason, `See ${log.path}, then run \`tapline restart\`.`)
  }
  const confirmed = log.tail.some((line) => line.includes('hard_fail=true'))
  return failure(
    'tunnel_blocked',
    `cloudflared could not connect to Cloudflare. This network ${confirmed ? 'blocks' : 'may block'} port 7844, over both UDP and TCP.`,
    'Allow outbound port 7844, or have your VPN or proxy send argotunnel.com and cftunnel.com directly, then run `tapline restart`.',
  )
}

export function tunnelLost(reason: string): TaplineError {
  return failure('tunnel_lost', reason, CHECK_INTERNET)
}

function failure(code: string, reason: string, hint: string): TaplineError {
  return new TaplineError(code, reason, `${hint} ${OR_LAN}`)
}

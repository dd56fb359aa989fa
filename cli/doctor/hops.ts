import { once } from 'node:events'
import { connect } from 'node:net'
import { targetPort } from '../../relay/dev-server/target.ts'
import { isListening } from '../../relay/dev-server/upstream.ts'
import { describeFailure } from '../../relay/tunnel/check.ts'
import { get } from '../../relay/tunnel/get.ts'
import { OR_LAN } from '../../relay/tunnel/remedies.ts'
import { settingsFrom } from '../../relay/tunnel/settings.ts'
import type { Finding, Situation } from './check.ts'

const TIMEOUT_MS = 5000
const API = new URL('https://api.trycloudflare.com/')
const EDGE = { host: 'region1.v2.argotunnel.com', port: 7844 }
const RESTART = 'Run `tapline restart`, which keeps the session.'
const NOT_RUNNING: Finding = { state: 'skip', message: 'The relay is not running.' }

export async function checkDevServer({ target, mapped }: Situation): Promise<Finding> {
  if (!target) return { state: 'skip', message: 'None is named. `tapline doctor <port>` checks one.' }
  for (const server of [target, ...mapped]) {
    if (await isListening(server)) continue
    return {
      state: 'fail',
      message: `Nothing is listening at ${server.origin}.`,
      hint: `Start it. If its port is not ${targetPort(server)}, run \`tapline start ${server === target ? '' : '--map '}<port>\`.`,
    }
  }
  return {
    state: 'ok',
    message: `Listening at ${[target, ...mapped].map(({ origin }) => origin).join(', ')}`,
  }
}

export async function checkRelay({ relay, isRelayLost }: Situation): Promise<Finding> {
  if (isRelayLost) return { state: 'fail', message: 'It was started, but does not answer.', hint: RESTART }
  if (!relay) return NOT_RUNNING
  const origin = `http://127.0.0.1:${relay.devicePort}`
  const problem = await askHealth(new URL(relay.health.path, origin), relay.health.nonce)
  if (!problem) return { state: 'ok', message: `Listening for devices at ${origin}` }
  return { state: 'fail', message: `${origin} does not lead to the relay: ${problem}.`, hint: RESTART }
}

/**
 * Checks the service that hands out tunnel addresses. Any response will do, since asking for a tunnel would use one up.
 */
export async function checkApi(situation: Situation): Promise<Finding> {
  const known = cloudflareNeedsNoCheck(situation)
  if (known) return known
  try {
    await get(API, { ...bounded(), connectTo: settingsFrom(situation).connectTo })
    return { state: 'ok', message: `${API.host} answers.` }
  } catch (error) {
    return {
      state: 'fail',
      message: `Could not reach ${API.host}: ${describeFailure(error)}.`,
      hint: `Check the connection, and sign in to the Wi-Fi if it asks. cloudflared ignores HTTPS_PROXY. ${OR_LAN}`,
    }
  }
}

export async function checkEdge(situation: Situation): Promise<Finding> {
  const known = cloudflareNeedsNoCheck(situation)
  if (known) return known
  const socket = connect(settingsFrom(situation).connectTo ?? EDGE)
  socket.setTimeout(TIMEOUT_MS, () => socket.destroy(Object.assign(new Error(), { code: 'ETIMEDOUT' })))
  try {
    await once(socket, 'connect')
    return { state: 'ok', message: `Port ${EDGE.port} is open over TCP.` }
  } catch (error) {
    // UDP may still be open, which only cloudflared can find out.
    return {
      state: 'warn',
      message: `Could not reach ${EDGE.host}:${EDGE.port} over TCP: ${describeFailure(error)}.`,
      hint: `If the tunnel does not connect, allow outbound port ${EDGE.port}, or send argotunnel.com past the VPN.`,
    }
  } finally {
    socket.destroy()
  }
}

export async function checkPublicAddress(situation: Situation): Promise<Finding> {
  if (!situation.relay) return NOT_RUNNING
  const { tunnel, health } = situation.relay
  const { state, origin, reason = 'The tunnel has no address yet.', hint } = tunnel
  if (state === 'failed') return { state: 'fail', message: reason, hint }
  // Looking up a name before it is published can hide it from the phone for half an hour.
  if (!origin || state === 'unverified' || (state === 'off' && tunnel.reason))
    return { state: 'warn', message: reason, hint: hint ?? 'Try again soon.' }

  const connectTo = state === 'off' ? undefined : settingsFrom(situation).connectTo
  const problem = await askHealth(new URL(health.path, origin), health.nonce, connectTo)
  if (!problem) return { state: 'ok', message: `${origin} leads to this relay.` }
  return {
    state: 'fail',
    message: `${origin} does not lead to this relay: ${problem}.`,
    hint: 'If it does not work on the phone either, run `tapline restart` for a new address.',
  }
}

function cloudflareNeedsNoCheck({ exposure, relay }: Situation): Finding | undefined {
  if (exposure.mode !== 'quick') return { state: 'skip', message: 'This session does not use it.' }
  return relay?.tunnel.state === 'ready' ? { state: 'ok', message: 'cloudflared is connected.' } : undefined
}

/** Returns a description of the problem, or undefined if the relay answered. */
async function askHealth(url: URL, nonce: string, connectTo?: { host: string; port: number }) {
  try {
    const { status, body } = await get(url, { ...bounded(), connectTo })
    return body.includes(nonce) ? undefined : `something else answered, with status ${status}`
  } catch (error) {
    return describeFailure(error)
  }
}

function bounded() {
  return { timeoutMs: TIMEOUT_MS, signal: new AbortController().signal }
}

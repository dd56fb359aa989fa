import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { COMMAND_VERBS, type Command, type CommandRequest, EVAL_REFUSALS } from '../../probes/core/wire.ts'
import type { DeviceReply } from '../control/call.ts'
import { TaplineError } from '../errors.ts'
import { openCheckpoint } from '../model/attempt.ts'
import { isMiniProgram } from '../model/base/mini-programs.ts'
import type { LineOf } from '../model/line.ts'
import { notInMiniProgram } from '../model/mini-program-limits.ts'
import { blockedFor, blockedText } from '../model/presence.ts'
import { exchangeOf } from './command-routes.ts'
import type { Peer } from './hub.ts'
import type { Services } from './services.ts'

type Asking = Pick<Services, 'hub' | 'journal' | 'masker'>

const REPLY_WAIT_MS = 15_000
const STORAGE_WAIT_MS = 25_000
/** Extra time, on top of the limit that the page itself sets for an expression. */
const EVAL_GRACE_MS = 5000
/** A page declares these once its deferred script has arrived. */
const LATE_COMMANDS = ['storage', 'eval']
const LATE_WAIT_MS = 3000
const LOOK_AGAIN_MS = 200

/** Runs a command in the page that the person is looking at, and returns the line that holds the page's reply. */
export async function askPage(
  services: Asking,
  request: CommandRequest,
  device: string | undefined,
): Promise<DeviceReply> {
  const peer = await ablePeer(services, request, device)
  refuseIfBlocked(peer, services.journal.now())
  const command = { ...request, id: randomUUID().slice(0, 8) }
  const reply = await replyTo(services, peer, command)
  if (!reply) throw noReply(services, peer, command)
  if (reply.data.error !== undefined) throw failure(command, reply)
  return { ...reply, posted: exchangeOf(command).posted }
}

async function ablePeer(
  { hub, journal }: Asking,
  request: CommandRequest,
  device: string | undefined,
): Promise<Peer> {
  for (let waited = 0; ; waited += LOOK_AGAIN_MS) {
    const peer = hub.frontPeer(device)
    if (!peer) {
      throw new TaplineError(
        'no_device',
        `${device ? 'That device does not have' : 'No phone has'} the app open in front.`,
        'Ask the person to open it, and wait with `tapline await --device`.',
      )
    }
    if (isMiniProgram(journal.state.devices[peer.device]?.info)) refuseWhatNoHostCan(request)
    const { commands, kernel } = peer.abilities
    if (commands.includes(request.name)) return peer
    const mayLearn = LATE_COMMANDS.includes(request.name) && kernel >= 2 && commands.includes('inspect')
    if (!mayLearn || waited >= LATE_WAIT_MS) throw refusal(peer, request)
    // A page replies to each new view, and its reply declares its current abilities.
    hub.refresh()
    await delay(LOOK_AGAIN_MS)
  }
}

function refuseWhatNoHostCan(request: CommandRequest): void {
  if (request.name === 'eval' || request.name === 'screenshot') throw notInMiniProgram(request.name)
  if (request.name === 'reload' && request.hard) throw notInMiniProgram('reload --hard')
  if (request.name === 'inspect' && !/^(page$|data($|[.[]))/.test(request.selector))
    throw notInMiniProgram('inspect <selector>')
}

function refuseIfBlocked(peer: Peer, now: number): void {
  const ms = blockedFor(peer, now)
  if (ms === undefined) return
  const hint =
    'Try again once it responds. If it never does, ask the person to close any dialog, or else the tab.'
  throw new TaplineError('no_reply', `The phone is ${blockedText(ms)}.`, hint)
}

function waitFor(command: Command): number {
  if (command.name === 'eval') return command.timeoutMs + EVAL_GRACE_MS
  return command.name === 'storage' ? STORAGE_WAIT_MS : REPLY_WAIT_MS
}

function replyTo(
  { hub, journal }: Asking,
  peer: Peer,
  command: Command,
): Promise<LineOf<'look'> | undefined> {
  return new Promise((resolve) => {
    const finish = (line?: LineOf<'look'>): void => {
      unsubscribe()
      clearTimeout(timer)
      peer.commands = peer.commands.filter((other) => other !== command)
      resolve(line)
    }
    const timer = setTimeout(finish, waitFor(command))
    const unsubscribe = journal.subscribe((lines) => {
      const line = lines.filter((line) => line.kind === 'look').find(({ data }) => data.id === command.id)
      if (line) finish(line)
    })
    peer.commands.push(command)
    hub.refresh()
  })
}

function noReply({ journal, masker }: Asking, peer: Peer, command: Command): TaplineError {
  const { device } = peer
  if (command.name !== 'eval' || !exchangeOf(command).wasFetched) {
    refuseIfBlocked(peer, journal.now())
    return new TaplineError(
      'no_reply',
      'The phone did not reply in time.',
      'Check that its screen is on, and try again.',
    )
  }
  // The command may have run even so, and the recording must show that.
  const data = { id: command.id, expression: masker.text(command.expression), error: 'no reply' }
  journal.append([{ kind: 'look', name: 'eval', device, attempt: openCheckpoint(journal.state)?.id, data }])
  return new TaplineError(
    'no_reply',
    'The page took the expression, and did not reply. It may have left for another page, or be held up by a dialog or by a function of the app’s that never ends.',
    'Run `tapline device list`. If the page is blocked, ask the person to close it and open it again.',
  )
}

function failure(command: Command, { data: { error }, seq }: LineOf<'look'>): TaplineError {
  if (error === EVAL_REFUSALS.asked) {
    return new TaplineError(
      'not_allowed',
      'This page has a pasted probe, so the person must allow code to run in it. The card is asking them now.',
      `Ask them to tap “Allow”, wait with \`tapline await --device --since ${seq}\`, and run this again.`,
    )
  }
  if (/has paused recording/.test(String(error)))
    return new TaplineError(
      'device_failed',
      'The person has paused recording, so the phone refuses commands.',
      'Ask them to tap “Resume recording” on the card.',
    )
  if (error === EVAL_REFUSALS.denied) {
    const hint = 'Use `tapline inspect`, `tapline storage` or a probe instead.'
    return new TaplineError('not_allowed', `${error} in this page.`, hint)
  }
  if (error === EVAL_REFUSALS.notLoaded) {
    const [message, hint] = exchangeOf(command).wasFetched
      ? ['The phone’s browser could not read the expression.', 'Write it in older syntax.']
      : [
          'The page could not load the expression from the relay.',
          'If it has a Content Security Policy, add the relay’s address to script-src, or open the app through the proxy.',
        ]
    return new TaplineError('device_failed', message, hint)
  }
  return new TaplineError(
    'device_failed',
    `The phone could not do that: ${JSON.stringify(error)}`,
    command.name === 'screenshot'
      ? 'Ask the person to attach a screenshot from the card instead.'
      : 'Fix the cause that the phone gave, and try again.',
  )
}

function refusal({ abilities }: Peer, { name }: CommandRequest): TaplineError {
  const others = abilities.commands.filter((other) => Object.hasOwn(COMMAND_VERBS, other))
  return new TaplineError(
    'device_failed',
    `The probe on that device cannot ${COMMAND_VERBS[name]}. Its commands: ${others.join(', ') || 'none'}.`,
    'Update the app’s copy of the probe, and build it again.',
  )
}

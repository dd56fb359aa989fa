import type { DeviceInfo } from '../../probes/core/wire.ts'
import { checkpointDuring, localAttempt } from '../model/attempt.ts'
import { streamKey } from '../model/base/envelope.ts'
import type { Draft } from '../model/line.ts'
import type { Locator } from '../sources/locator.ts'
import type { Journal } from '../store/journal.ts'
import { abilitiesOf } from './abilities.ts'
import { type CardContext, cardLines } from './card-actions.ts'
import { deviceId, nameDevice, withInferredInfo } from './devices.ts'
import { type Arrival, locateAll } from './locating.ts'
import { parseWireEvent, type SyncMessage } from './messages.ts'
import { waitForServers } from './server-reports.ts'
import { createTimekeeper, type Timekeeper } from './timekeeper.ts'

export interface SyncOptions extends Pick<CardContext, 'lookBack' | 'hasFile'> {
  journal: Journal
  locate: Locator['locate']
  timekeeper?: Timekeeper
}

export interface Receipt {
  /** Undefined for a process, which is not a device and is shown no card. */
  device: string | undefined
  /** For each stream in the message, the last event number that is on disk. */
  acks: Record<string, number>
  /** When the sending stream started, on the relay's clock. */
  startedAt: number
}

/** Stores each `(stream, n)` of a message once, or counts it in a `gap`. It rejects only if the write fails. */
export type ReceiveSync = (message: SyncMessage, options?: { isProcess?: boolean }) => Promise<Receipt>

const MAX_SENDERS = 1000

function isAnswer({ event }: Arrival): boolean {
  return event.kind === 'card' && event.name === 'answer'
}

export function createSyncReceiver(options: SyncOptions): ReceiveSync {
  const { journal } = options
  const { state } = journal
  const { correctClock, keepOrder } = options.timekeeper ?? createTimekeeper(() => journal.now())
  const senders = new Map<string, { id: number; info: string }>()
  const storedUpTo = (device: string | undefined, stream: string): number =>
    state.streams[streamKey(device, stream)]?.n ?? 0

  function introduce(device: string, sent: DeviceInfo): void {
    const known = state.devices[device]?.info
    // An iframe knows less about the device than the top page does.
    if (known && sent.frame) return
    const info = { ...known, ...sent, frame: undefined }
    if (JSON.stringify(info) === JSON.stringify(known)) return
    journal.append([
      { kind: 'device', name: known ? 'updated' : 'joined', device, data: { ...nameDevice(info), info } },
    ])
  }

  /** Synchronous, so that two copies of a batch cannot both pass the check for duplicates. */
  function store(
    device: string | undefined,
    stream: string,
    to: number,
    arrivals: Arrival[],
    isAutomated: boolean,
  ): void {
    const key = streamKey(device, stream)
    const known = state.streams[key]
    const attemptFor = (from: number, until: number): string | undefined =>
      device ? checkpointDuring(state, from, until) : localAttempt(state)
    let n = known?.n ?? 0
    let lastAt = known?.lastAt ?? 0
    let drafts: Draft[] = []

    function countLost(last: number, at: number): void {
      if (last <= n) return
      const data = { lost: last - n, from: n + 1, to: last }
      // The lost events have no times, but they happened between the events on either side of the gap.
      const attempt = attemptFor(Math.min(lastAt, at), at)
      drafts.push({ at, kind: 'gap', name: 'dropped', device, stream, n: last, attempt, data })
    }

    for (const { event, at: estimate, located } of arrivals) {
      const { kind, name, hypothesis, ms, stack, worker, data = null } = event
      if (event.n <= n || event.n > to || (kind === 'card' && !device)) continue
      const at = keepOrder(key, { t: event.t, at: estimate, ms }, lastAt)
      countLost(event.n - 1, at)
      n = event.n
      lastAt = Math.max(lastAt, at)
      if (kind === 'card') {
        // Flush first, since the effect of a card action depends on the state after the earlier lines.
        journal.append(drafts)
        drafts = []
        const from = { at, device, stream, n }
        journal.append(cardLines(event, { ...options, state, from, automated: isAutomated }))
        continue
      }
      const attempt = attemptFor(at, at + Math.max(0, ms ?? 0))
      const raw = !located.loc || kind === 'error' ? stack : undefined
      drafts.push({
        at,
        kind,
        name,
        device,
        stream,
        n,
        attempt,
        hypothesis,
        worker,
        ms,
        data,
        ...located,
        stack: raw,
      })
    }
    countLost(to, journal.now())
    journal.append(drafts)
  }

  return async (message, { isProcess = false } = {}) => {
    const id = deviceId(message.key)
    const device = isProcess || abilitiesOf(message).role === 'process' ? undefined : id
    const now = journal.now()

    const senderKey = streamKey(id, message.stream)
    const previous = senders.get(senderKey)
    const isLatest = message.id > (previous?.id ?? -1)
    const offset = correctClock(id, message.sentAt, now, isLatest)
    const onRelayClock = (time: number): number => Math.min(now, Math.round(time + offset))
    const described = withInferredInfo(message.info as DeviceInfo, offset)
    const info = JSON.stringify(described)
    // Two tabs may describe the device slightly differently.
    // Record each tab's description once, and not with every message.
    if (device && info !== previous?.info) introduce(device, described)
    if (senders.size > MAX_SENDERS) senders.clear()
    senders.set(senderKey, { id: Math.max(message.id, previous?.id ?? 0), info })

    const acks: Record<string, number> = Object.create(null)
    for (const { stream, startedAt, to, events } of message.batches) {
      const stored = storedUpTo(device, stream)
      const arrivals = events.flatMap((sent): Arrival | [] => {
        const event = parseWireEvent(sent)
        return event && event.n > stored ? { event, at: onRelayClock(event.t), located: {} } : []
      })
      arrivals.sort((a, b) => a.event.n - b.event.n)
      const locating = locateAll(
        options.locate,
        arrivals,
        onRelayClock(startedAt),
        message.info as DeviceInfo,
      )
      if (locating.length > 0) await Promise.all(locating)
      if (device && arrivals.some(isAnswer)) await waitForServers(journal)
      store(device, stream, to, arrivals, message.info.automated === true)
      acks[stream] = storedUpTo(device, stream)
    }
    acks[message.stream] = storedUpTo(device, message.stream)
    return { device, acks, startedAt: onRelayClock(message.startedAt) }
  }
}

import { allCardWords } from '../../probes/core/card-text.ts'
import type { Abilities, Card, Command, Settings, SyncReply, View } from '../../probes/core/wire.ts'
import { abilitiesOf } from '../ingest/abilities.ts'
import type { SyncMessage } from '../ingest/messages.ts'
import type { ReceiveSync } from '../ingest/sync.ts'
import { type Attempt, latestCheckpoint, openCheckpoint } from '../model/attempt.ts'
import { streamKey } from '../model/base/envelope.ts'
import { isConnected, type Presence, wasLeftPaused } from '../model/presence.ts'
import type { Journal } from '../store/journal.ts'

/** A page or mini program that has contacted this relay process. */
export interface Peer extends Presence {
  startedAt: number
  /** The abilities that the peer last declared. They grow when it loads a module. */
  abilities: Abilities
  language: string
  commands: Command[]
  /** Sends the current view over the peer's WebSocket or pending long poll. */
  push?: (() => void) | undefined
}

/** Knows who is connected, and what each of them should show. */
export interface Hub {
  /** Stores a message. The reply is built on demand, so that a long poll gets the view as it is when the poll ends. */
  receive(
    message: SyncMessage,
    options?: { isProcess?: boolean },
  ): Promise<{ peer?: Peer; reply(): SyncReply }>
  /** A message that pushes the current view without a request. */
  pushFor(peer: Peer): SyncReply
  hangUp(peer: Peer): void
  peers(): Peer[]
  /** The page that a person is looking at, on `device`, or else on the device that was most recently active. */
  frontPeer(device?: string): Peer | undefined
  /** Resends every peer its view, which also asks the peer to flush its events. Returns the new revision. */
  refresh(): number
  /** `listener` is called whenever a peer has been heard from or has hung up. */
  onPresence(listener: () => void): void
}

interface HubOptions {
  journal: Journal
  receiveSync: ReceiveSync
  settings: Settings
}

const FORGET_AFTER_MS = 10 * 60_000

export function createHub({ journal, receiveSync, settings }: HubOptions): Hub {
  const { state } = journal
  const isFull = (): boolean => journal.bytesLeft() <= 0
  const peers = new Map<string, Peer>()
  const listeners: (() => void)[] = []
  // Revisions start from the clock, so that they are higher than any that an earlier relay gave out.
  let rev = journal.now()
  let wasFull = isFull()
  let isEnding = false

  function refresh(): number {
    rev = Math.max(rev + 1, journal.now())
    for (const peer of peers.values()) peer.push?.()
    return rev
  }

  function viewFor(peer: Peer | undefined): View {
    const view: View = { settings, full: isFull() || undefined, words: undefined }
    if (isEnding) view.isLast = true
    if (peer && wasLeftPaused(state, peer.device)) view.paused = true
    if (!peer || !showsCard(peer)) return view
    view.words = allCardWords(peer.language)
    const open = openCheckpoint(state)
    const latest = latestCheckpoint(state)
    if (open) view.card = cardFor(open, peer)
    else if (latest) view.ended = { attempt: latest.id, how: howEnded(latest, peer) }
    if (peer.commands.length > 0) view.commands = peer.commands
    return view
  }

  function meet(message: SyncMessage, device: string, startedAt: number): Peer {
    const { stream, last } = message
    const abilities = abilitiesOf(message)
    const key = streamKey(device, stream)
    const now = journal.now()
    let peer = peers.get(key)
    if (!peer) {
      for (const [oldKey, old] of peers) if (now - old.heardAt > FORGET_AFTER_MS) peers.delete(oldKey)
      peer = {
        device,
        stream,
        startedAt,
        abilities,
        language: String(message.info.language ?? ''),
        heardAt: now,
        hungUp: false,
        last,
        flushedRev: 0,
        commands: [],
      }
      peers.set(key, peer)
    }
    Object.assign(peer, { abilities, heardAt: now, hungUp: false, last: Math.max(peer.last, last) })
    if ((state.streams[key]?.n ?? 0) >= last) peer.flushedRev = Math.max(peer.flushedRev, message.rev)
    return peer
  }

  journal.subscribe((lines) => {
    const isCardChanged = lines.some(
      ({ kind, name }) => kind === 'attempt' && (name === 'opened' || name === 'cancelled'),
    )
    isEnding ||= lines.some(({ kind, name }) => kind === 'session' && (name === 'stopped' || name === 'idle'))
    if (!isCardChanged && !isEnding && wasFull === isFull()) return
    wasFull = isFull()
    refresh()
  })

  return {
    refresh,
    peers: () => [...peers.values()],
    onPresence: (listener) => void listeners.push(listener),
    pushFor: (peer) => ({ v: 1, rev, acks: {}, view: viewFor(peer) }),
    async receive(message, options) {
      const { device, acks, startedAt } = await receiveSync(message, options)
      const peer = device === undefined ? undefined : meet(message, device, startedAt)
      // The peer has a higher revision, so an earlier relay's clock was ahead of this relay's.
      if (message.rev > rev) rev = message.rev + 1
      for (const listener of listeners) listener()
      const reply = (): SyncReply => ({
        v: 1,
        id: message.id,
        rev,
        acks,
        view: message.rev === rev ? undefined : viewFor(peer),
      })
      return { peer, reply }
    },
    hangUp(peer) {
      peer.push = undefined
      peer.hungUp = true
      for (const listener of listeners) listener()
    },
    frontPeer(device) {
      const streamOf = (peer: Peer) => state.streams[streamKey(peer.device, peer.stream)]
      return [...peers.values()]
        .filter((peer) => showsCard(peer) && (device ?? peer.device) === peer.device)
        .filter((peer) => isConnected(peer, state, journal.now()) && !streamOf(peer)?.away)
        .sort((a, b) => (streamOf(b)?.lastAt ?? 0) - (streamOf(a)?.lastAt ?? 0))[0]
    },
  }
}

function showsCard({ abilities }: Peer): boolean {
  return abilities.role === 'page'
}

function howEnded({ answer }: Attempt, peer: Peer): 'cancelled' | 'here' | 'elsewhere' {
  if (!answer) return 'cancelled'
  return answer.device === peer.device ? 'here' : 'elsewhere'
}

function cardFor(attempt: Attempt, peer: Peer): Card {
  const { id, phase, title, steps, reason, watch } = attempt
  return { attempt: id, phase, title, steps, reason, watch, go: pathToLoad(attempt, peer) }
}

/** Where the card should navigate, with '' for a reload. A page that loaded after the checkpoint opened needs neither. */
function pathToLoad({ url, returnTo, reload, openedAt }: Attempt, peer: Peer): string | undefined {
  if (peer.startedAt >= openedAt) return undefined
  return url ?? returnTo ?? (reload ? '' : undefined)
}

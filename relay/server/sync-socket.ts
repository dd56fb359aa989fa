import type { IncomingMessage } from 'node:http'
import type { Duplex } from 'node:stream'
import { type WebSocket, WebSocketServer } from 'ws'
import { HEARTBEAT_MS, type SyncReply } from '../../probes/core/wire.ts'
import { problemOf } from '../errors.ts'
import { parseSyncMessage, type SyncMessage } from '../ingest/messages.ts'
import { streamKey } from '../model/base/envelope.ts'
import { syncLimit } from './evidence-routes.ts'
import type { Peer } from './hub.ts'
import { hubForPhones } from './phone-hub.ts'
import type { Services } from './services.ts'
import { watchSilence } from './silent-page.ts'

/** A phone's socket can die without closing. A background tab's timers may be slowed to one a minute. */
const SILENT_MS = HEARTBEAT_MS * 9
const MAX_UNREAD_BYTES = 1024 * 1024

export type Upgrade = (request: IncomingMessage, socket: Duplex, head: Buffer) => void

/** Sync over a WebSocket. The caller has checked the report key. */
export function createSyncSockets(services: Services): Upgrade {
  const { limits, noteActivity, journal } = services
  const hub = hubForPhones(services)
  const server = new WebSocketServer({ noServer: true, maxPayload: syncLimit(limits), clientTracking: false })

  function serve(socket: WebSocket): void {
    let peer: Peer | undefined
    let latest: SyncMessage | undefined
    const silence = setTimeout(() => socket.terminate(), SILENT_MS).unref()
    const send = (reply: SyncReply): void =>
      socket.bufferedAmount > MAX_UNREAD_BYTES ? socket.terminate() : socket.send(JSON.stringify(reply))
    const watch = watchSilence(pingIfInFront, () => {
      silence.refresh()
      if (peer?.push === push) peer.blockedAt = journal.now()
    })

    function push(): void {
      if (!peer) return
      send(hub.pushFor(peer))
      watch.asked()
    }

    /** A page in the background is expected to be silent. */
    function pingIfInFront(): void {
      if (peer && !journal.state.streams[streamKey(peer.device, peer.stream)]?.away) socket.ping()
    }

    async function receive(text: string): Promise<void> {
      latest = parseSyncMessage(text, limits.nesting, latest)
      const received = await hub.receive(latest)
      if (socket.readyState !== socket.OPEN) return
      peer = received.peer
      if (peer) peer.push = push
      send(received.reply())
    }

    socket.on('error', () => socket.terminate())
    socket.on('message', (data) => {
      silence.refresh()
      watch.heard()
      noteActivity()
      // On failure nothing is acknowledged, so the probe keeps its events and tries again.
      receive(String(data)).catch((error) => socket.close(1011, problemOf(error).code))
    })
    socket.on('pong', watch.ponged)
    socket.on('close', () => {
      watch.stop()
      clearTimeout(silence)
      if (peer?.push === push) hub.hangUp(peer)
    })
  }

  return (request, socket, head) => server.handleUpgrade(request, socket, head, serve)
}

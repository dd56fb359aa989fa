import { EVENTS_PROTOCOL, NOT_A_STREAM } from '../core/shim-wire.ts'
import { createStreamReader } from './event-stream.ts'

const RETRY_MS = 3000

/** The real state behind an EventSource that the app holds. */
export interface Bridge {
  readyState: number
  socket?: WebSocket
}

/** Feeds `source` from a socket, and connects again as an EventSource does, until it is closed. */
export function connectStream(source: EventSource, url: URL, bridge: Bridge): void {
  const state = { lastEventId: '', retryMs: RETRY_MS }

  function enter(next: number, type: string): void {
    if (bridge.readyState === source.CLOSED) return
    bridge.readyState = next
    source.dispatchEvent(new Event(type))
  }

  function connect(): void {
    if (bridge.readyState === source.CLOSED) return
    const read = createStreamReader(state, ({ type, data }) => {
      const init = { data, origin: url.origin, lastEventId: state.lastEventId }
      if (bridge.readyState === source.OPEN) source.dispatchEvent(new MessageEvent(type, init))
    })
    // The id goes in a subprotocol, the only header that a page can set on a socket.
    // A subprotocol may not contain parentheses.
    const id = encodeURIComponent(state.lastEventId).replace(/\(/g, '%28').replace(/\)/g, '%29')
    // Use the stream's own path, so that the same cookies are sent.
    const socket = new WebSocket(`wss://${url.host}${url.pathname}${url.search}`, [
      EVENTS_PROTOCOL,
      `id.${id}`,
    ])
    bridge.socket = socket
    socket.onmessage = ({ data }) => {
      if (bridge.readyState === source.CONNECTING) enter(source.OPEN, 'open')
      read(data)
    }
    socket.onclose = ({ code }) => {
      enter(code === NOT_A_STREAM ? source.CLOSED : source.CONNECTING, 'error')
      setTimeout(connect, state.retryMs)
    }
  }

  connect()
}

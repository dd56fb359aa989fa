import { instrument } from '../../core/instrument.ts'
import type { Probe } from '../../core/probe.ts'
import { listen } from '../listen.ts'

type Connection = WebSocket | EventSource

/** A dev server's hot-reload channel is not the app's traffic. */
const HOT_RELOAD = /vite-(hmr|ping)|\/_next\/.*hmr|__webpack_hmr/

/** Records what happens on WebSockets and EventSources. */
export function observeStreams(probe: Probe): void {
  const recorders = new WeakMap<Connection, (event: string, more?: object) => void>()

  function watch(type: string, connection: Connection, args: unknown[]): void {
    if (HOT_RELOAD.test(args.join())) return
    const record = (event: string, more?: object): void =>
      probe.record('network', type, Object.assign({ event, url: connection.url }, more))
    const onEvent = ({ type: event, data, code, reason, wasClean }: MessageEvent & CloseEvent): void =>
      record(event, event === 'close' ? { code, reason, wasClean } : data === undefined ? {} : { body: data })
    const heard = new Set(['open', 'message', 'error', 'close'])
    listen(probe, connection, Array.from(heard).join(' '), onEvent)
    recorders.set(connection, record)
    record('connect')
    if (type === 'websocket') return
    // A server-sent event with a name reaches only listeners for that name.
    instrument(
      connection,
      'addEventListener',
      ([name]) => {
        if (!heard.has(name)) listen(probe, heard.add(name) && connection, name, onEvent)
        return undefined
      },
      probe.guard,
    )
  }

  instrument(
    window.WebSocket && WebSocket.prototype,
    'send',
    ([body], socket) => void recorders.get(socket)?.('send', { body }),
    probe.guard,
  )
  for (const name of ['WebSocket', 'EventSource'] as const) {
    if (!window[name] || !window.Proxy) continue
    // A Proxy keeps the constants, `instanceof` and subclassing just as they were.
    ;(window as unknown as Record<string, object>)[name] = new Proxy(window[name], {
      construct(Native, args, Subclass) {
        const connection: Connection = Reflect.construct(Native, args, Subclass)
        probe.guard(watch)(name.toLowerCase(), connection, args)
        return connection
      },
    })
  }
}

import { read } from '../core/capture.ts'
import { intercept } from '../core/patch.ts'
import { socketUrl } from '../core/socket-url.ts'
import { textOfBlob } from './blobs.ts'
import { bodyCopies } from './body-feed.ts'
import type { RecordingKernel, RecordingModule } from './kernel.ts'
import { listen } from './listen.ts'
import type { Scope } from './scope.ts'

type Connection = WebSocket | EventSource

/** A dev server's hot-reload channel is not the app's traffic. */
const HOT_RELOAD = /vite-(hmr|ping)|\/_next\/.*hmr|__webpack_hmr/

/** Records the events of WebSockets and EventSources. */
export function socketsModule(scope: Scope): RecordingModule {
  return { records: ['network'], start: (kernel) => observeSockets(kernel, scope) }
}

function observeSockets(kernel: RecordingKernel, scope: Scope): void {
  const recorders = new WeakMap<Connection, (event: string, more?: object) => void>()

  function watch(type: string, connection: Connection, [, protocols]: unknown[]): void {
    const protocol = Array.isArray(protocols) ? read(protocols, 0) : protocols
    if (HOT_RELOAD.test(connection.url) || (typeof protocol === 'string' && HOT_RELOAD.test(protocol))) return
    const openedAt = kernel.clock.now()
    const url = (): string => socketUrl(kernel, connection.url, openedAt)
    const record = (event: string, more?: object): void =>
      kernel.record('network', type, { event, url: url(), ...more })
    function onEvent(event: MessageEvent & CloseEvent): void {
      record(event.type, detailsOf(event))
      bodyCopies(kernel)?.push({
        owner: url(),
        t: kernel.clock.now(),
        body: event.data,
        recorded: event.data,
      })
    }
    const heard = new Set(['open', 'message', 'error', 'close'])
    listen(kernel, connection, Array.from(heard).join(' '), onEvent)
    recorders.set(connection, record)
    record('connect')
    if (type === 'websocket') return
    // A server-sent event with a name reaches only listeners for that name.
    kernel.patch(connection, 'addEventListener', ({ args: [name] }) => {
      if (typeof name !== 'string' || heard.has(name)) return
      heard.add(name)
      listen(kernel, connection, name, onEvent)
    })
  }

  if (typeof WebSocket !== 'undefined') {
    kernel.patch(WebSocket.prototype, 'send', ({ args: [body], receiver }) => {
      recorders.get(receiver)?.('send', { body: textOfBlob(body) ?? body })
    })
  }
  for (const name of ['WebSocket', 'EventSource']) {
    intercept(scope.global, name, {
      construct(Native, args, Subclass) {
        const connection: Connection = Reflect.construct(Native, args, Subclass)
        kernel.guard(watch)(name.toLowerCase(), connection, args)
        return connection
      },
    })
  }
}

function detailsOf({ type, data, code, reason, wasClean }: MessageEvent & CloseEvent): object {
  if (type === 'close') return { code, reason, wasClean }
  return data === undefined ? {} : { body: data }
}

import { intercept } from '../core/patch.ts'
import { NO_EVENTS_PATH } from '../core/shim-wire.ts'
import type { Bridge } from './event-socket.ts'
import { parse } from './router.ts'
import { whenLoaded } from './when-loaded.ts'

/** Cloudflare buffers a streamed GET until it ends, so the page's event streams travel over WebSockets. */
export function bridgeEventSource(): void {
  intercept(window, 'EventSource', {
    construct(Native, args, Subclass) {
      const url = parse(args[0])
      if (url?.origin !== location.origin) return Reflect.construct(Native, args, Subclass)
      // A real EventSource, closed before it connects, supplies the right type and handlers such as `onmessage`.
      const source: EventSource = Reflect.construct(
        Native,
        [location.origin + NO_EVENTS_PATH, args[1]],
        Subclass,
      )
      Native.prototype.close.call(source)
      drive(source, url)
      return source
    },
  })
}

function drive(source: EventSource, url: URL): void {
  const bridge: Bridge = { readyState: source.CONNECTING }

  function close(): void {
    bridge.readyState = source.CLOSED
    bridge.socket?.close()
  }

  Object.defineProperties(source, {
    url: { value: url.href, configurable: true },
    readyState: { get: () => bridge.readyState, configurable: true },
    close: { value: close, configurable: true, writable: true },
  })
  void whenLoaded.then(({ connectStream }) => connectStream(source, url, bridge))
}

import type { Call, Delivery } from '../../core/replay/traffic.ts'
import { maySend } from './leaving.ts'

/** Talks to the kit through requests that the kit intercepts, since a worker has no other way to reach it. */
export interface Channel {
  tell(call: Call): Promise<unknown>
  /** Waits for the reply on an event stream, so that the wait does not count as the page loading something. */
  ask(call: Call): Promise<Delivery[]>
}

export function openChannel(path: string): Channel {
  const { fetch: send, EventSource: Stream, origin } = globalThis
  return {
    tell: async (call) =>
      maySend() && send(origin + path, { method: 'POST', body: JSON.stringify(call) }).catch(() => {}),
    ask(call) {
      const stream = new Stream(`${origin}${path}?${encodeURIComponent(JSON.stringify(call))}`)
      return new Promise<Delivery[]>((resolve) => {
        stream.onmessage = ({ data }) => resolve(JSON.parse(data))
        stream.onerror = () => resolve([])
      }).finally(() => stream.close())
    },
  }
}

export function absolute(address: unknown): URL {
  return new URL(String(address), globalThis.document?.baseURI ?? location.href)
}

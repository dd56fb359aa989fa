/** Lets the kit intercept the workers that would otherwise talk to real servers. */
import { absolute } from './channel.ts'

const CONNECT = 'tapline:connect'

/** No route intercepts a shared worker's requests, so a dedicated worker is used instead. */
export function replaceSharedWorker(): void {
  const { Worker: Dedicated, MessageChannel: Ports } = globalThis
  const running = new Map<string, Worker>()

  class SharedWorker extends EventTarget {
    port: MessagePort
    onerror: ((event: Event) => void) | null = null

    constructor(url: string | URL, given?: string | WorkerOptions) {
      super()
      const options = typeof given === 'string' ? { name: given } : given
      const key = `${absolute(url)} ${options?.name}`
      const worker = running.get(key) ?? new Dedicated(url, options)
      running.set(key, worker)
      worker.addEventListener('error', (event) => this.onerror?.(event))
      const { port1, port2 } = new Ports()
      this.port = port1
      worker.postMessage(CONNECT, [port2])
    }
  }
  if ('SharedWorker' in globalThis) Reflect.set(globalThis, 'SharedWorker', SharedWorker)
}

/** The worker's half of `replaceSharedWorker`. */
export function acceptConnections(): void {
  addEventListener('message', (message) => {
    if (message.data !== CONNECT) return
    message.stopImmediatePropagation()
    const event = new MessageEvent('connect', { ports: [...message.ports], source: message.ports[0] ?? null })
    Reflect.get(globalThis, 'onconnect')?.(event)
    dispatchEvent(event)
  })
}

/** A worker that the page creates from text is never requested from the kit, so `code` is prepended to it here. */
export function prepareInlineWorkers(code: string): void {
  const { XMLHttpRequest: Reader, Blob: Text, URL: Address } = globalThis
  const { open, send } = Reader.prototype

  const addressOf = Address.createObjectURL
  const scriptOf = (text: string): string => addressOf(new Text([text], { type: 'text/javascript' }))

  function withCode(url: string, isModule: boolean): string {
    // Read the script synchronously, since the app may revoke the URL in its next line.
    const reader = new Reader()
    try {
      open.call(reader, 'GET', url, false)
      send.call(reader)
    } catch {
      // Let the worker fail as it would have without the replay.
      return url
    }
    const strict = /^\s*(['"])use strict\1/.exec(reader.responseText)?.[0] ?? ''
    const load = isModule ? `import "${scriptOf(code)}"` : `importScripts("${scriptOf(code)}")`
    return scriptOf(`${strict};${load};${reader.responseText}`)
  }

  globalThis.Worker = new Proxy(Worker, {
    construct: (Native, [url, options], Subclass) =>
      Reflect.construct(
        Native,
        [/^(?:blob|data):/.test(url) ? withCode(url, options?.type === 'module') : url, options],
        Subclass,
      ),
  })
}

/** Fake `WebSocket` and `EventSource` classes, whose server is the kit. */
import { LOOPBACK } from '../../core/loopback.ts'
import type { Body, Connection, Delivery } from '../../core/replay/traffic.ts'
import { absolute, type Channel } from './channel.ts'

const HOT_RELOAD = /vite-(?:hmr|ping)|\/_next\/.*hmr|__webpack_hmr|\/sockjs-node\b/
const CONNECTING = 0
const OPEN = 1

/** Avoids `Math.random`, whose sequence repeats the phone's and must be left for the app. */
const newId = crypto.getRandomValues.bind(crypto, new Uint32Array(2)) as () => Uint32Array
const { MessageChannel: Ports, WebSocket: RealSocket, EventSource: RealSource } = globalThis

function nextTask(): Promise<unknown> {
  const { port1, port2 } = new Ports()
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close())
    port2.postMessage(null)
  })
}

function dataOf(body: Body, binaryType?: string): string | Blob | ArrayBuffer {
  if ('text' in body) return body.text
  const bytes = Uint8Array.from(atob(body.base64), (character) => character.charCodeAt(0))
  return binaryType === 'arraybuffer' ? bytes.buffer : new Blob([bytes])
}

/** Adds the state constants to a class, and handler properties such as `onopen`. */
function complete(Class: { prototype: EventTarget }, states: string[], events: string[]): void {
  for (const [value, state] of states.entries())
    for (const owner of [Class, Class.prototype]) Object.defineProperty(owner, state, { value })
  for (const type of events) {
    const handlers = new WeakMap<EventTarget, EventListener | null>()
    Object.defineProperty(Class.prototype, `on${type}`, {
      configurable: true,
      get() {
        return handlers.get(this) ?? null
      },
      set(this: EventTarget, handler) {
        if (!handlers.has(this)) this.addEventListener(type, (event) => handlers.get(this)?.call(this, event))
        handlers.set(this, handler)
      },
    })
  }
}

export function replaceConnections(channel: Channel, toolSockets: string[]): void {
  /** Returns functions that tell the kit what the app does, in order. */
  function connect(type: Connection['type'], url: string, deliver: (event: Delivery) => void) {
    const id = newId().join()
    let isClosed = false
    let told: Promise<unknown> = Promise.resolve()

    async function listen(): Promise<void> {
      // Wait one task. A connection that the app closes at once never reached the server from the phone either.
      await nextTask()
      let events = isClosed ? [] : await channel.ask({ do: 'connect', id, type, url })
      for (; events.length > 0 && !isClosed; events = await channel.ask({ do: 'listen', id })) {
        for (const event of events) {
          if (!isClosed) deliver(event)
          await nextTask()
        }
      }
    }
    void listen()
    return {
      send(text: string | undefined): void {
        told = told.then(() => channel.tell({ do: 'send', id, text }))
      },
      close(): void {
        isClosed = true
        told = told.then(() => channel.tell({ do: 'close', id }))
      },
    }
  }

  class WebSocket extends EventTarget {
    url: string
    readyState = CONNECTING
    protocol = ''
    extensions = ''
    binaryType = 'blob'
    bufferedAmount = 0
    #line: ReturnType<typeof connect>

    constructor(address: string | URL, protocols: string | string[] = []) {
      super()
      this.url = absolute(address).href.replace(/^http/, 'ws')
      this.#line = connect('websocket', this.url, (event) => {
        this.protocol = [protocols].flat()[0] ?? ''
        this.#deliver(event)
      })
    }

    #deliver(event: Delivery): void {
      if (event.is === 'message') {
        const data = dataOf(event.body, this.binaryType)
        this.dispatchEvent(new MessageEvent('message', { data, origin: new URL(this.url).origin }))
      } else if (event.is === 'close') {
        this.readyState = RealSocket.CLOSED
        this.#line.close()
        this.dispatchEvent(new CloseEvent('close', event))
      } else {
        this.readyState = event.is === 'open' ? OPEN : RealSocket.CLOSED
        this.dispatchEvent(new Event(event.is))
      }
    }

    send(data: unknown): void {
      if (this.readyState === CONNECTING)
        throw new DOMException('Still in CONNECTING state.', 'InvalidStateError')
      if (this.readyState === OPEN) this.#line.send(typeof data === 'string' ? data : undefined)
    }

    close(code = 1005, reason = ''): void {
      if (this.readyState > OPEN) return
      const wasClean = this.readyState === OPEN
      this.readyState = RealSocket.CLOSING
      this.#line.close()
      void nextTask().then(() => {
        if (!wasClean) this.#deliver({ is: 'error' })
        this.#deliver({ is: 'close', code: wasClean ? code : 1006, reason, wasClean })
      })
    }
  }

  class EventSource extends EventTarget {
    url: string
    readyState = CONNECTING
    withCredentials: boolean
    #line: ReturnType<typeof connect>
    #real: globalThis.EventSource | undefined
    #types = new Set<string>()

    constructor(address: string | URL, options?: EventSourceInit) {
      super()
      this.url = absolute(address).href
      this.withCredentials = !!options?.withCredentials
      this.#line = connect('eventsource', this.url, (event) => this.#deliver(event))
    }

    #forward = (event: Event): void => {
      this.readyState = this.#real?.readyState ?? CONNECTING
      const { type, data, origin, lastEventId } = event as MessageEvent
      this.dispatchEvent(
        data === undefined ? new Event(type) : new MessageEvent(type, { data, origin, lastEventId }),
      )
    }

    #deliver(event: Delivery): void {
      if (event.is === 'live') {
        this.#real = new RealSource(this.url, { withCredentials: this.withCredentials })
        for (const type of ['open', ...this.#types]) this.#real.addEventListener(type, this.#forward)
      } else if (event.is === 'message') {
        const origin = new URL(this.url).origin
        this.dispatchEvent(new MessageEvent(event.name, { data: dataOf(event.body), origin }))
      } else if (event.is !== 'close') {
        this.readyState = event.is === 'open' ? OPEN : CONNECTING
        this.dispatchEvent(new Event(event.is))
      }
    }

    override addEventListener(...args: Parameters<EventTarget['addEventListener']>): void {
      this.#types.add(args[0])
      this.#real?.addEventListener(args[0], this.#forward)
      super.addEventListener(...args)
    }

    close(): void {
      this.readyState = RealSource.CLOSED
      this.#line.close()
      this.#real?.close()
    }
  }

  function isToolSocket([address, protocols]: unknown[]): boolean {
    const { host, hostname, port, pathname } = absolute(address)
    // webpack's socket uses the host name that webpack was told to listen on.
    const isOwn = host === location.host || (LOOPBACK.test(hostname) && port === location.port)
    return HOT_RELOAD.test(`${pathname} ${protocols}`) || (isOwn && toolSockets.includes(pathname))
  }

  function replace(name: string, Played: new (...args: never[]) => EventTarget): void {
    const Real = Reflect.get(globalThis, name)
    const construct: ProxyHandler<typeof Played>['construct'] = (_Played, args, Subclass) =>
      isToolSocket(args) ? new Real(...args) : Reflect.construct(Played, args, Subclass)
    if (Real) Reflect.set(globalThis, name, new Proxy(Played, { construct }))
  }

  complete(WebSocket, ['CONNECTING', 'OPEN', 'CLOSING', 'CLOSED'], ['open', 'message', 'error', 'close'])
  complete(EventSource, ['CONNECTING', 'OPEN', 'CLOSED'], ['open', 'message', 'error'])
  replace('WebSocket', WebSocket)
  replace('EventSource', EventSource)
}

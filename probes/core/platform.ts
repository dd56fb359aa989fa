import type { DeviceInfo, Json } from './wire.ts'

/** All that the core needs from a browser, a mini program or Node. */
export interface Platform {
  clock: Clock
  storage: KeyValueStore
  transport: Transport
  /** Only one stream runs at a time, so one that left events in storage has ended. */
  isAlone?: boolean
  randomId(): string
  info(): DeviceInfo
  /** A short form for one of the platform's own objects, such as a DOM node. */
  describe(value: object): Json | undefined
}

export interface Clock {
  now(): number
  /** Returns a function that cancels the call. */
  after(ms: number, callback: () => void): () => void
  /** Runs once the current script is done, without waiting on a timer. */
  soon(callback: () => void): void
}

/** No method throws. A platform with no storage keeps nothing and refuses every write. */
export interface KeyValueStore {
  /** A key may be listed twice. */
  keys(): string[]
  read(key: string): string | undefined
  write(key: string, value: string): boolean
  remove(key: string): void
}

export interface Transport {
  /** Calls `done` with the reply's text, or with nothing on a failure. Returns a function that gives up. */
  post(body: string, done: (reply?: string) => void): () => void
  /** Sends from a page that is going away, with no reply. */
  beacon?(body: string): void
  /** Returns nothing where sockets are forbidden. */
  openSocket?(handlers: SocketHandlers): Socket | undefined
  /** A process is shown no card, so it neither polls nor sends a heartbeat. */
  sendOnly?: boolean
}

export interface SocketHandlers {
  open(): void
  message(text: string): void
  close(): void
}

export interface Socket {
  send(text: string): void
  close(): void
}

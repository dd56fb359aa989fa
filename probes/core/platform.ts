import type { Clock } from './clock.ts'
import type { ProbeModule } from './kernel.ts'
import type { DeviceInfo, Json, Role } from './wire.ts'

/** All that the core needs from a browser, a mini program or Node. */
export interface Platform {
  /** The default is `page`. */
  role?: Role
  clock: Clock
  storage: KeyValueStore
  transport: Transport
  /** Only one stream runs at a time, so any stream that left events in storage has ended. */
  isAlone?: boolean
  randomId(): string
  info(): DeviceInfo
  /** A short form for one of the platform's own objects, such as a DOM node. */
  describe(value: object): Json | undefined
  /** Fetches a module from the relay. Missing on a platform that cannot load code. */
  fetchModule?(name: string): Promise<ProbeModule>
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
  /**
   * Calls `done` with the reply's text, or with undefined on failure. Returns a function that aborts the
   * request. `isHeld` marks a long poll, which carries no events.
   */
  post(body: string, done: (reply?: string) => void, isHeld?: boolean): () => void
  /** Sends from a page that is going away, with no reply. */
  beacon?(body: string): void
  /** Returns undefined where sockets are forbidden. */
  openSocket?(handlers: SocketHandlers): Socket | undefined
  /** Sends an image, and resolves to the name that the relay stored it under. */
  upload?(image: object): Promise<string>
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

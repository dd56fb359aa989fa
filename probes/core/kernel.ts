/** The interface between the probe and its modules. docs/probe-modules.md explains it. */
import type { Capture } from './capture.ts'
import type { Clock } from './clock.ts'
import type { Masker } from './mask.ts'
import type { Guard, Observer } from './patch.ts'
import type {
  Card,
  CommandName,
  Commands,
  DeepKind,
  EvidenceKind,
  Json,
  Settings,
  View,
  WireEvent,
} from './wire.ts'

/**
 * A pasted probe loads its modules from the current relay, which may be much newer than the probe. So
 * `Kernel` only grows: never rename, remove or change a member. Raise this number when you add one.
 */
export const KERNEL_VERSION = 2

export type EventDetails = Partial<Pick<WireEvent, 't' | 'ms' | 'hypothesis' | 'stack' | 'worker'>>

/** A request that the app has begun. */
export interface OpenRequest {
  /** Adds what has become known, such as the status, without ending the request. */
  update(fields: Record<string, unknown>): void
  finish(fields?: Record<string, unknown>): void
  /** The `id` of the request's event, unless a pause hid part of the request. Older kernels lack this method. */
  recordedId?(): number | undefined
}

/** One event of the deep record. The module does the masking, and may defer it until the event is sent. */
export interface DeepEvent extends EventDetails {
  kind: DeepKind
  name: string
  /** Returns the data for the event's line. Keep it under a few kilobytes. */
  data(): Json
  /** Returns any large content. The relay stores it in a separate file, and stores identical content only once. */
  body?(): Json
  /** Roughly how much memory the event holds. */
  bytes: number
  /** Later events depend on this one, as changes depend on a snapshot, so a full buffer drops it last. */
  isBase?: boolean
}

/** The evidence that stays on the phone until the person takes part. docs/deep-record.md explains it. */
export interface DeepRecord {
  /** False under `--light` and during a pause, when `add` does nothing. */
  isRecording(): boolean
  add(event: DeepEvent): void
}

/** All that a module may use. */
export interface Kernel {
  version: number
  /** The relay's current settings. The object is updated in place. */
  settings: Readonly<Settings>
  /** Timers that were saved before the app could replace them. */
  clock: Clock
  masker: Masker
  capture: Capture
  /** Since version 2. */
  deep: DeepRecord

  /** Copies and masks `data`, then queues it. */
  record(kind: EvidenceKind, name: string, data?: unknown, details?: EventDetails): void
  /** Queues data that has been through `capture` already. */
  emit(kind: WireEvent['kind'], name: string, data: Json, details?: EventDetails): void
  recordError(name: string, thrown: unknown, fallbackStack?: string): void
  /** Records a request as one event, however and whenever it ends. Only a mini program's kernel needs `about`. */
  beginRequest(
    type: string,
    fields: Record<string, unknown>,
    about?: { kind?: 'api'; stack?: string },
  ): OpenRequest
  /**
   * Buffers events, in order, until `release`. Their data can still be changed meanwhile. For example,
   * whether a tap's default was prevented is known only after its handlers have run and logged.
   */
  hold(): void
  release(): void
  /** Sends an image to the relay, and resolves to the name that it is stored under. */
  upload(image: object): Promise<string>

  /**
   * Wrap every callback in this.
   * It records an error as a `gap`, so that missing evidence is not read as "nothing happened".
   */
  guard: Guard
  /** Observes the calls of a method. Does nothing if the method does not exist. */
  patch(owner: object | undefined, method: string, observer: Observer): void

  isPaused(): boolean
  /**
   * Whether recording was paused at that time. The answer can change, since a page at a new address learns of a pause
   * only from its first view. So ask when recording, and not when the thing began. Since version 2.
   */
  wasPausedAt(t: number): boolean
  /**
   * Adds a listener that runs just before a pause begins, and just after it ends. So it can still record what it has
   * buffered. Since version 2.
   */
  onPause(listener: (isPaused: boolean) => void): void
  /** The checkpoint that the person is being asked about. */
  currentCard(): Card | undefined
  /** Adds a listener that runs before an answer and when the app leaves. It should record any events that it is holding. */
  onFlush(listener: () => void): void
  onView(listener: (view: View, isNewCard: boolean) => void): void
  /** Fetches a module from the relay and starts it, once. It rejects with the reason if it cannot. */
  load(name: string): Promise<ProbeModule>
}

/** A handler refuses a command by throwing or rejecting. The error is sent as the reason. */
export type CommandHandlers<Uses = Kernel> = {
  [Name in CommandName]?: (
    command: { name: Name } & Commands[Name]['input'],
    kernel: Uses,
  ) => Commands[Name]['result'] | Promise<Commands[Name]['result']>
}

/** Records one sort of thing, or carries out commands, or both. */
export interface ProbeModule {
  /** The lowest `KERNEL_VERSION` that the module runs on. Only modules that are loaded later need to set this. */
  needs?: number
  records?: (EvidenceKind | DeepKind)[]
  start?(kernel: Kernel): void
  commands?: CommandHandlers
  /** The module's commands are carried out even while the person has paused recording. */
  worksWhilePaused?: boolean
}

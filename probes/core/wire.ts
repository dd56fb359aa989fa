/** What a probe and the relay say to each other. docs/delivery.md explains the protocol. */

import type { Words } from './card-text.ts'

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }

export const EVIDENCE_KINDS = [
  'probe',
  'console',
  'error',
  'network',
  'api',
  'touch',
  'input',
  'navigation',
  'lifecycle',
  'perf',
  'gap',
] as const
/** A `blind` event names something that a module cannot record. */
export type EvidenceKind = (typeof EVIDENCE_KINDS)[number] | 'blind'

/** The kinds that make up the deep record. */
export const DEEP_KINDS = ['storage', 'trace', 'call', 'film', 'screen', 'replay', 'deep'] as const
export type DeepKind = (typeof DEEP_KINDS)[number]

/** Each phase's two results. In the debugging phases the first means that the bug is there. */
export const PHASE_RESULTS = {
  capture: ['captured', 'not_triggered'],
  'pre-fix': ['reproduced', 'not_reproduced'],
  'post-fix': ['failed', 'passed'],
} as const
export type Phase = keyof typeof PHASE_RESULTS
export type Result = (typeof PHASE_RESULTS)[Phase][number] | 'inconclusive' | 'autopilot'

export interface WireEvent {
  n: number
  /** When the event began, on the device's clock. */
  t: number
  /** The duration of a request. */
  ms?: number
  /** A `card` event is something that the person did with the card. The relay decides its effect. */
  kind: EvidenceKind | 'card'
  name: string
  data?: Json
  hypothesis?: string
  /** The call site, or where an error was thrown. */
  stack?: string
  /** The worker that the event happened in, such as `service worker sw.js`. */
  worker?: string
}

/**
 * A batch starts at the stream's first unacknowledged event, and covers every number up to `to`. So a number
 * that it skips is permanently lost, and batches may be repeated or arrive in any order.
 */
export interface Batch {
  stream: string
  startedAt: number
  to: number
  events: WireEvent[]
}

export interface DeviceInfo {
  /** `h5`, `node` or a mini-program platform. */
  platform: string
  /** This stream is a frame, whose parent page has its own probe and knows more about the device. */
  frame?: boolean
  [detail: string]: Json | undefined
}

/**
 * A `page` is what a person looks at, in a browser or a mini program, and only it shows the card. A `frame` is within
 * a page that has its own probe. A `driven` page is in the agent's browser.
 */
export type Role = 'page' | 'frame' | 'driven' | 'process'

/**
 * What a stream can do. The probe may be older or newer than the relay,
 * so it may use names that the relay does not know.
 */
export interface Abilities {
  /** The probe's `KERNEL_VERSION`. The first release, which had no kernel, counts as 0. */
  kernel: number
  /** A `Role`. */
  role: string
  /** The kinds of evidence that the probe is recording. */
  records: string[]
  commands: string[]
}

export interface SyncRequest {
  v: 1
  id: number
  /** A random key that only the device knows. The device's public id is a hash of it. */
  key: string
  stream: string
  startedAt: number
  sentAt: number
  /** The number of the stream's latest event, whether or not it has been sent. */
  last: number
  /** The revision of the last view that this stream has acted on. */
  rev: number
  /** On a socket, this and `abilities` are left out if they have not changed since the previous request. */
  info: DeviceInfo
  /** The probes of the first release do not send this. */
  abilities?: Abilities
  /** Over HTTP: hold the reply until the view changes. */
  wait?: boolean
  batches: Batch[]
}

export interface Card {
  attempt: string
  phase: Phase
  title: string
  steps: string[]
  reason?: string
  /** Selectors whose box and visibility to record. */
  watch?: string[]
  /** A path to load first, or '' to reload. Only pages that loaded before the checkpoint opened get this field. */
  go?: string
}

/** What the relay can ask of a device. The reply is a `card` event of the same name, with the result or an `error`. */
export interface Commands {
  reload: { input: { hard?: boolean | undefined }; result: object }
  inspect: {
    input: { selector: string }
    /** A mini program returns page data instead: the lines of a `page` as `value`, or the value at a path as `within`. */
    result:
      | { count: number; viewport: [width: number, height: number]; elements: object[] }
      | { asked: string; page: string; value?: string[]; within?: unknown }
  }
  screenshot: { input: object; result: { file: string } }
  /** The page posts its `StoredData` to `/commands/<token>`, in pieces, before it replies. */
  storage: { input: { token: string; key?: string | undefined }; result: { count: number; asked?: string } }
  /** The page loads the expression as the module `eval/<token>`. */
  eval: {
    input: { token: string; expression: string; timeoutMs: number }
    result: { expression: string; value?: unknown; threw?: object; pendingAfterMs?: number }
  }
}
export type CommandName = keyof Commands
export type CommandRequest = { [Name in CommandName]: { name: Name } & Commands[Name]['input'] }[CommandName]
export type Command = CommandRequest & { id: string }

/** The words that complete "The probe on that device cannot …" for each command. */
export const COMMAND_VERBS: Record<CommandName, string> = {
  reload: 'reload',
  inspect: 'inspect an element',
  screenshot: 'draw a screenshot',
  storage: 'show its stored data',
  eval: 'evaluate an expression',
}

/** Why a page did not evaluate an expression. */
export const EVAL_REFUSALS = {
  asked: 'The person has not allowed code to run',
  denied: 'The person chose not to let code run',
  notLoaded: 'The script of the expression did not run',
}

/** What may go with an answer or a report, besides its note. */
export interface Enclosures {
  /** The person's screenshots, each a JPEG in base64. They travel inside the answer, so that neither arrives alone. */
  images?: string[]
  /** When the person opened the card to make this report, on the device's clock. */
  openedAt?: number | undefined
}

/** Together these limits keep an answer under 1 MiB, the limit of a sync request and of a saved queue. */
export const MAX_ATTACHMENTS = 3
export const ATTACHMENT_BYTES = 180000

/** The body of the 401 response to a sync request whose report key is wrong or has been replaced. */
export const LINK_ENDED = '{"ended":true}'

export interface Settings {
  stringBytes: number
  depth: number
  eventBytes: number
  queueEvents: number
  queueBytes: number
  storedBytes: number
  /** How many bytes of the deep record a page keeps. 0 turns the deep record off. */
  deepBytes: number
  mask: boolean
  maskKeys: string[]
}

/** What the relay wants a stream to show and do. Each new revision also asks the stream to flush. */
export interface View {
  card?: Card
  /** How the latest checkpoint ended. `here` means by this device's answer. */
  ended?: { attempt: string; how: 'here' | 'elsewhere' | 'cancelled' }
  commands?: Command[]
  /** The recording's id, which stays the same when the report key changes. */
  recording?: string
  /** The session is ending, and this link with it. */
  isLast?: boolean
  /** The recording is full: only answers are still stored. */
  full?: boolean
  /**
   * The person last paused recording on this phone, or an identical one.
   * Only a device with no pause state of its own obeys this.
   */
  paused?: boolean
  /** `cardWords(info.language)`, in every view for a stream that can show a card. The card cannot open without them. */
  words: Words | undefined
  settings: Settings
}

export interface SyncReply {
  v: 1
  /** The id of the request that this replies to. A pushed view has none. */
  id?: number
  rev: number
  /** For each stream in the request, the number of the last event that is on disk. */
  acks: Record<string, number>
  /** Left out when the request's `rev` is current. */
  view?: View
}

export const DEFAULT_SETTINGS: Settings = {
  stringBytes: 20000,
  depth: 10,
  eventBytes: 256 * 1024,
  queueEvents: 50000,
  queueBytes: 8 * 1024 * 1024,
  storedBytes: 1024 * 1024,
  deepBytes: 16 * 1024 * 1024,
  mask: true,
  maskKeys: [],
}

export const HEARTBEAT_MS = 10000
/** Shorter than the heartbeat, so that a polling page needs no heartbeat. */
export const POLL_HOLD_MS = 8000

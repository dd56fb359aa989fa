/** What the proxy, a worker and its pages agree on. docs/workers.md explains it. */
import type { Json, Settings, WireEvent } from './wire.ts'

/**
 * The name of a `BroadcastChannel`, which keeps these messages apart from the app's. The name has no session
 * in it, because a worker outlives a session.
 */
export const WORKER_CHANNEL = 'tapline:workers:1'
/** A cookie that is set on the path of a worker's script, because not every request says that it is for a worker. */
export const WORKER_COOKIE = 'tapline_worker'
/** The worker's probe as an ES module. The pairing cookie grants access to it. */
export const WORKER_PROBE_PATH = '/__tapline/worker.js'

/**
 * A route under the report address. It clears the HTTP cache, and lists the files that may be cached in case
 * the browser ignores the header.
 */
export const CACHED_PATH = '/cached'
/** A route under the report address: Tapline's own page, which refetches the cached files and returns to the app. */
export const RENEWING_PATH = '/renewing'

/** The reason given when a service worker is a blind spot even though its probe is reporting. */
export const NEWER_WAITS = 'its new version is waiting; tapline reload --hard starts it'

export type WorkerType = 'worker' | 'shared worker' | 'service worker'

/** What the proxy added to a script. Lines and columns start at 1. */
export type Insertion = [path: string, line: number, column: number, length: number, lastLineOfApp: number]

/** Something that happened in a worker. Its data is a size-limited copy, which the page has yet to mask. */
export type Happening =
  | { event: Omit<WireEvent, 'n' | 't'> }
  /**
   * `type` marks a request's start.
   * The page tracks the open request, so it is recorded even if the worker blocks or ends.
   */
  | { request: number; type?: string; fields: Record<string, Json>; isFinished?: boolean }
  /** A whole body, of the request with this number or the connection at this address. */
  | { owner: number | string; body: unknown; recorded: unknown }
  /** The calls that the worker's tracer has gathered since the time `since`. */
  | { calls: { since: number } }
  /** The worker started another worker, at this URL. */
  | { child: string }

export type Entry = Happening & { n: number; t: number }

export interface FromWorker {
  worker: string
  type: WorkerType
  url: string
  /** The id of the one page that should record these entries. */
  reader: string | undefined
  /** The number of the last entry that a page has acknowledged. */
  taken: number
  entries: Entry[]
}

export type FromPage = { page: string } & (
  | { say: 'who-is-there'; isInFront: boolean }
  | { say: 'read-by-me'; worker: string }
  | { say: 'taken'; worker: string; upTo: number; settings: Settings }
  | { say: 'leaving' }
  /** The person has done something new. A tap on the card may be an answer. */
  | { say: 'tapped'; isOnCard: boolean }
)

import * as is from './schema.ts'

/** A position in the original source. Lines and columns start at 1. */
export interface Loc {
  /** Relative to the project root, with forward slashes, where the file lies inside it. */
  file: string
  line: number
  column: number
  fn?: string
}

export interface Located {
  /** The first frame in the app's own code. */
  loc?: Loc
  /** Every frame in the app's own code that could be mapped. */
  frames?: Loc[]
  /** The lines around `loc`. */
  code?: { firstLine: number; lines: string[] }
  /** Why there is no `loc`, if the reason is known. */
  unmapped?: string
  /** `loc` does not come from the stack. It was found by name, as the only such call in the source. */
  byName?: boolean
}

/** What a line of any kind may have. docs/recordings.md describes each field. */
export interface Envelope extends Located {
  seq: number
  ts: string
  at: number
  name: string
  device?: string
  stream?: string
  n?: number
  /** The line's number in its stream's deep record. Such a line has no `n`. */
  deepN?: number
  /** The file in `files/` that holds the line's bulky data. */
  body?: string
  attempt?: string
  hypothesis?: string
  /** The worker in which the event happened, such as `service worker sw.js`. The worker's page delivered it. */
  worker?: string
  /** How long the event lasted. */
  ms?: number
  /** The raw stack, where `loc` could not be trusted or the line is an error. */
  stack?: string
  /** A conversation's event exactly as it was sent. Set only if serialising `data` would give different text. */
  sent?: string
}

/** One line of `events.ndjson`, before it is checked against its kind. */
export interface StoredLine extends Envelope {
  kind: string
  data: unknown
}

/** Senders choose their own stream ids, so an id is unique only together with the device. */
export function streamKey(device: string | undefined, stream: string): string {
  return `${device ?? ''}/${stream}`
}

/** The key of the page load or process that sent a line. */
export function pageOf({ device, stream = '' }: Pick<Envelope, 'device' | 'stream'>): string {
  return streamKey(device, stream)
}

export const LOC = is.object({
  file: is.string,
  line: is.number,
  column: is.number,
  fn: is.optional(is.string),
})

export const CODE = is.object({ firstLine: is.number, lines: is.array(is.string) })

export const ENVELOPE: is.Schema<Envelope> = is.object({
  seq: is.number,
  ts: is.string,
  at: is.number,
  name: is.string,
  device: is.optional(is.string),
  stream: is.optional(is.string),
  n: is.optional(is.number),
  deepN: is.optional(is.number),
  body: is.optional(is.string),
  attempt: is.optional(is.string),
  hypothesis: is.optional(is.string),
  worker: is.optional(is.string),
  ms: is.optional(is.number),
  stack: is.optional(is.string),
  sent: is.optional(is.string),
  loc: is.optional(LOC),
  frames: is.optional(is.array(LOC)),
  code: is.optional(CODE),
  unmapped: is.optional(is.string),
  byName: is.optional(is.boolean),
})

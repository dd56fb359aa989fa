/** The protocol that carries the deep record to the relay. docs/deep-record.md explains it. */
import type { DeepKind, Json, WireEvent } from './wire.ts'

export interface DeepWireEvent extends Omit<WireEvent, 'kind'> {
  kind: DeepKind
  body?: Json | undefined
}

/** A piece of the JSON of one event that is too large for a request. */
export interface DeepPart {
  n: number
  offset: number
  text: string
  isLast: boolean
}

export interface DeepEnd {
  /** `left`: this page has closed and will send no more. `sent`: the device has sent all that the person released. */
  name: 'left' | 'sent'
  /** Every event up to this number has been sent or dropped. */
  n: number
  t: number
}

/** Carries one page's `part`, or else its `events` and `end`. A page may send these on behalf of an earlier page. */
export interface DeepRequest {
  key: string
  stream: string
  startedAt: number
  sentAt: number
  events?: DeepWireEvent[]
  part?: DeepPart
  end?: DeepEnd
}

export interface DeepReply {
  stream: string
  /** The number of the last event that the relay has written to disk. */
  stored: number
  /** How many characters of the request's `part` the relay holds. */
  held: number
}

/** Keeps a request under the relay's limit of 1 MiB, even with escapes and three bytes per character. */
export const MAX_DEEP_CHARACTERS = 256 * 1024

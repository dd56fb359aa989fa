import type { DeepEvent, DeepRecord } from './kernel.ts'
import type { Settings } from './wire.ts'

export interface DeepEntry {
  /** The deep record has its own sequence of numbers. A number that never reaches the relay marks a dropped event. */
  n: number
  addedAt: number
  /** The deep lane replaces the event with its JSON when it first needs to send or save it. */
  content: DeepEvent | string
  bytes: number
  isBase?: boolean | undefined
}

/** Holds a page's deep record until the relay has it. No other deep-record code runs before the app. */
export interface DeepBuffer extends DeepRecord {
  entries: DeepEntry[]
  last: number
  size: number
  /** Adds an event even during a pause. */
  push(event: DeepEvent): void
}

export function createDeepBuffer(
  now: () => number,
  settings: Pick<Settings, 'deepBytes'>,
  isPaused: () => boolean,
): DeepBuffer {
  /** Drops a tenth of the buffer at a time, so that a full buffer is not scanned for every new event. */
  function dropOldest(isBase: boolean): void {
    if (buffer.size <= settings.deepBytes) return
    buffer.entries = buffer.entries.filter((entry) => {
      if (buffer.size <= settings.deepBytes * 0.9 || !!entry.isBase !== isBase) return true
      buffer.size -= entry.bytes
      return false
    })
  }

  const buffer: DeepBuffer = {
    entries: [],
    last: 0,
    size: 0,
    isRecording: () => settings.deepBytes > 0 && !isPaused(),
    add(event) {
      if (buffer.isRecording()) buffer.push(event)
    },
    push(event) {
      const { bytes, isBase } = event
      buffer.entries.push({ n: ++buffer.last, addedAt: now(), content: event, bytes, isBase })
      buffer.size += bytes
      dropOldest(false)
      dropOldest(true)
    },
  }
  return buffer
}

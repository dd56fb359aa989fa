import type { DeepEvent, DeepRecord } from './kernel.ts'
import type { Settings } from './wire.ts'

export interface DeepEntry {
  /** A page numbers its deep record apart from its ordinary events. A number that never arrives was dropped. */
  n: number
  addedAt: number
  event: DeepEvent
}

/** Holds a page's deep record until the lane takes it. It is all of the deep record that runs before the app. */
export interface DeepBuffer extends DeepRecord {
  entries: DeepEntry[]
  /** Adds an event even during a pause. */
  push(event: DeepEvent): void
  /** Takes out the oldest entry. */
  shift(): DeepEntry | undefined
}

export function createDeepBuffer(
  now: () => number,
  settings: Pick<Settings, 'deepBytes'>,
  isPaused: () => boolean,
): DeepBuffer {
  let last = 0
  let size = 0

  /** A tenth at a time, so that a full buffer does not cost a pass for every event. */
  function dropOldest(isBase: boolean): void {
    buffer.entries = buffer.entries.filter(({ event }) => {
      if (size <= settings.deepBytes * 0.9 || !!event.isBase !== isBase) return true
      size -= event.bytes
      return false
    })
  }

  const buffer: DeepBuffer = {
    entries: [],
    isRecording: () => settings.deepBytes > 0 && !isPaused(),
    add(event) {
      if (buffer.isRecording()) buffer.push(event)
    },
    push(event) {
      buffer.entries.push({ n: ++last, addedAt: now(), event })
      size += event.bytes
      if (size <= settings.deepBytes) return
      dropOldest(false)
      if (size > settings.deepBytes) dropOldest(true)
    },
    shift() {
      const entry = buffer.entries.shift()
      if (entry) size -= entry.event.bytes
      return entry
    },
  }
  return buffer
}

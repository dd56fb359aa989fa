import { createCapture, isError, read } from './capture.ts'
import type { EventDetails, Kernel } from './kernel.ts'
import { createMasker } from './mask.ts'
import type { Outbox } from './outbox.ts'
import type { Platform } from './platform.ts'
import { cutMark, headBytes, utf8Length } from './text.ts'
import type { EvidenceKind, Json, Settings, WireEvent } from './wire.ts'

/** The part of the kernel that turns what happens into masked, bounded, numbered events. */
export type Recorder = Pick<
  Kernel,
  'masker' | 'capture' | 'guard' | 'record' | 'emit' | 'recordError' | 'hold' | 'release'
>

interface RecorderOptions {
  platform: Pick<Platform, 'clock' | 'describe'>
  outbox: Outbox
  settings: Settings
  salt: string
  isPaused(): boolean
  /** `canWait` is true of ordinary console lines, which are cheaper to send a few at a time. */
  onQueued(canWait: boolean): void
}

const MAX_FAULTS = 5
const MAX_NAME_BYTES = 200

export function createRecorder({
  platform,
  outbox,
  settings,
  salt,
  isPaused,
  onQueued,
}: RecorderOptions): Recorder {
  const masker = createMasker(salt, settings)
  const capture = createCapture({ settings, masker, describe: platform.describe })
  const maskedHead = (text: string | undefined, bytes: number): string | undefined =>
    text && masker.text(headBytes(String(text), bytes))
  let held: WireEvent[] | undefined
  let isCapturing = false
  let faults = 0

  function enqueue(event: WireEvent): void {
    outbox.add(event.kind, (n) => {
      event.n = n
      const json = JSON.stringify(event)
      if (json.length * 3 <= settings.eventBytes || utf8Length(json) <= settings.eventBytes) return json
      // JSON escapes can push a captured value past the size limit.
      event.data = `${headBytes(JSON.stringify(event.data), settings.eventBytes / 4)}…${cutMark(utf8Length(json), 'bytes')}`
      return JSON.stringify(event)
    })
    onQueued(event.kind === 'console' && event.name !== 'error')
  }

  function emit(kind: WireEvent['kind'], name: string, data: Json, details: EventDetails = {}): void {
    // Lifecycle events with no data pass even during a pause.
    // The relay needs them to know whether to wait for this page.
    if (isPaused() && kind !== 'card' && !(kind === 'lifecycle' && data === null)) return
    const event: WireEvent = {
      n: 0,
      t: details.t || platform.clock.now(),
      ms: details.ms,
      kind,
      name: maskedHead(name, MAX_NAME_BYTES) || '',
      hypothesis: maskedHead(details.hypothesis, MAX_NAME_BYTES),
      stack: maskedHead(details.stack, settings.stringBytes),
      worker: details.worker,
      data,
    }
    if (held) held.push(event)
    else enqueue(event)
  }

  function record(kind: EvidenceKind, name: string, data: unknown = null, details?: EventDetails): void {
    // Copying a value can trigger a Proxy's trap that itself logs, which would recurse.
    if (isCapturing) return
    isCapturing = true
    const copy = capture(data)
    isCapturing = false
    emit(kind, name, copy, details)
  }

  function fault(error: unknown): void {
    isCapturing = false
    if (faults++ < MAX_FAULTS) record('gap', 'probe_fault', { lost: 1, fault: error })
  }

  return {
    masker,
    capture,
    record,
    emit,
    guard:
      (work) =>
      (...args) => {
        try {
          return work(...args)
        } catch (error) {
          fault(error)
          return undefined
        }
      },
    recordError(name, thrown, fallbackStack) {
      const stack = isError(thrown) && read(thrown, 'stack')
      record('error', name, describeThrown(thrown), {
        stack: typeof stack === 'string' && /:\d+/.test(stack) ? stack : fallbackStack,
      })
    },
    hold() {
      held ||= []
    },
    release() {
      const events = held || []
      held = undefined
      events.forEach(enqueue)
    },
  }
}

function describeThrown(thrown: unknown): object {
  if (isError(thrown)) return thrown
  return typeof thrown === 'string' ? { message: thrown } : { value: thrown }
}

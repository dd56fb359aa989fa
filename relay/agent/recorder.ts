import { createCapture } from '../../probes/core/capture.ts'
import { createMasker, type Masker } from '../../probes/core/mask.ts'
import type { Json } from '../../probes/core/wire.ts'
import { errorMessage, TaplineError } from '../errors.ts'
import { isObject } from '../model/base/json.ts'
import type { SentDraft } from '../model/line.ts'
import { createMasking, type Masking } from '../store/masking.ts'
import { projectRoot } from '../store/project.ts'
import { newRecordingId } from '../store/recordings.ts'
import { openNewWriter, reopenWriter, type Writer } from '../store/writer.ts'
import type { TraceOptions } from './types.ts'

/** Writes the lines of one trace, with that trace's masking and within the size limits. It never throws. */
export interface TraceWriter {
  /** Returns the line's `seq`, or 0 if it could not be written. */
  write(draft: SentDraft): number
  /** Returns the writer for a nested trace, whose lines carry that trace's name. */
  nest(name: string, options: TraceOptions): TraceWriter
}

/** Puts a run on disk. */
export interface RunRecorder {
  id: string
  traceWriter: TraceWriter
  /** Closes the recording. Writing another line reopens it. */
  close(): void
}

export interface NewRun {
  name: string
  settings: TraceOptions
  /** A folder of the run's project. The default is the working folder. */
  folder?: string
  /** Returns extra fields for the run's first line. */
  describe(masker: Masker): object
}

/** What the trace writers of one run share. */
interface RunOutput {
  /** Appends the line that `draftOf` makes. Returns its `seq`, or 0 if it could not be written. */
  append(draftOf: () => SentDraft): number
  settings: Writer['settings']
  /** The last state of each name. */
  states: Map<string, Json | undefined>
}

const MAX_NAME = 200

let hasReported = false

export function reportOnce(error: unknown): void {
  if (hasReported) return
  hasReported = true
  const hint = error instanceof TaplineError ? ` ${error.hint}` : ''
  process.emitWarning(
    `The agent carries on, but is not fully recorded. ${errorMessage(error)}${hint}`,
    'TaplineWarning',
  )
}

/** The keys that are new or changed since the last state, and those that are gone. */
function changesBetween(before: Json | undefined, after: Json | undefined): Json | undefined {
  if (!isObject(before) || !isObject(after)) return undefined
  const changed = Object.keys({ ...before, ...after }).filter(
    (key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]),
  )
  return Object.fromEntries(changed.map((key) => [key, after[key] === undefined ? '[removed]' : after[key]]))
}

function createTraceWriter(output: RunOutput, masking: Masking, trace?: string): TraceWriter {
  const { append, settings, states } = output
  const { masker } = masking
  const capture = createCapture({ settings, masker, describe: () => undefined })
  const nameOf = (given: string): string => masker.text(given).slice(0, MAX_NAME)

  function captured({ kind, name, data }: SentDraft): Record<string, Json | undefined> {
    const entries = Object.entries({ ...(data as object), trace }).flatMap(
      ([key, value]: [string, unknown]) => {
        if (value === undefined) return []
        // Capture the messages in reverse, so that a conversation that is too long loses its start and not its end.
        const isMessages = key === 'prompt' && Array.isArray(value)
        return [[key, isMessages ? (capture(value.toReversed()) as Json[]).reverse() : capture(value)]]
      },
    )
    const fields = Object.fromEntries(entries)
    if (kind === 'state') {
      fields.diff ??= changesBetween(states.get(name), fields.state)
      states.set(name, fields.state)
    }
    return fields
  }

  return {
    write: (draft) =>
      append(() => {
        const data = captured(draft)
        const stack = draft.kind === 'error' && typeof data.stack === 'string' ? data.stack : undefined
        return { ...draft, name: nameOf(draft.name), data, stack }
      }),
    nest(name, { mask = masking.mask, maskKeys = [] }) {
      const choice = { mask, maskKeys: [...masking.maskKeys, ...maskKeys] }
      const own = { ...masking, ...choice, masker: createMasker(masking.salt, choice) }
      const path = [trace, nameOf(name) || 'trace'].filter(Boolean).join('/')
      return createTraceWriter(output, own, path)
    },
  }
}

/** Throws if the recording cannot be made. */
export function openRunRecorder({ name: typedName, settings, folder, describe }: NewRun): RunRecorder {
  const { mask = true, maskKeys = [] } = settings
  const masking = createMasking({ mask, maskKeys })
  const name = masking.masker.text(typedName).slice(0, MAX_NAME)
  const options = { role: 'agent', masking } as const
  const first = openNewWriter(
    { id: newRecordingId(name), name, type: 'agent', root: projectRoot(folder ?? process.cwd()) },
    options,
  )
  let writer: Writer | undefined = first
  let lost = 0

  const append: RunOutput['append'] = (draftOf) => {
    try {
      writer ??= reopenWriter(first.recording, options)
      const draft = draftOf()
      if (draft.kind !== 'run') writer.checkRoom()
      const gap: SentDraft[] = lost > 0 ? [{ kind: 'gap', name: 'not_written', data: { lost } }] : []
      const lines = writer.journal.append([...gap, draft])
      lost = 0
      return lines.at(-1)?.seq ?? 0
    } catch (error) {
      lost++
      reportOnce(error)
      return 0
    }
  }

  const traceWriter = createTraceWriter({ append, settings: first.settings, states: new Map() }, masking)
  traceWriter.write({
    kind: 'run',
    name: 'started',
    data: { name, ...describe(masking.masker), mask: mask && undefined },
  })
  return {
    id: first.recording.id,
    traceWriter,
    close() {
      try {
        writer?.close()
      } catch (error) {
        reportOnce(error)
      }
      writer = undefined
    },
  }
}

/** Never throws, because an agent in this process must still run, with its guardrails, if it cannot be recorded. */
export function startRunRecorder(run: NewRun): RunRecorder {
  try {
    return openRunRecorder(run)
  } catch (error) {
    reportOnce(error)
    const traceWriter: TraceWriter = { write: () => 0, nest: () => traceWriter }
    return { id: 'not-recorded', traceWriter, close() {} }
  }
}

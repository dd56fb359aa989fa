import { Refusal } from '../errors.ts'
import { limitVariable } from '../limits.ts'
import { fieldsOf } from '../model/base/json.ts'
import { SENT_KINDS } from '../model/kinds/index.ts'
import type { Draft } from '../model/line.ts'
import type { Meta } from './recordings.ts'

/** The room that is left in a recording. A line is written if it begins within the size limit. */
export interface Capacity {
  bytesLeft(): number
  /** The error for a sender whose lines do not fit. */
  refusal(): Refusal
}

export function capacityOf({ type }: Pick<Meta, 'type'>, limit: number, bytesLeft: () => number): Capacity {
  const variable = limitVariable('recordingBytes')
  return {
    bytesLeft,
    refusal: () =>
      new Refusal(507, {
        code: 'recording_full',
        message:
          bytesLeft() > 0
            ? `These events would take the recording past its limit of ${limit} bytes, so none was stored.`
            : `The recording has reached its limit of ${limit} bytes.`,
        hint:
          type === 'debug'
            ? `Begin another by adding --new to your \`tapline start\` command, or raise ${variable}.`
            : `Raise ${variable}.`,
      }),
  }
}

/** An upper bound on the size of a line's own fields, plus a loop warning that may follow the line. */
const LINE_MARGIN_BYTES = 2048

/**
 * Throws unless all of `texts` will fit. A request that writes to several recordings must know this before its first
 * write. The estimate is high, because a line may hold its event twice, once as escaped text.
 */
export function checkRoomFor(texts: string[], { bytesLeft, refusal }: Capacity): void {
  const most = (text: string): number => 3 * Buffer.byteLength(text) + LINE_MARGIN_BYTES
  if (texts.slice(0, -1).reduce((sum, text) => sum + most(text), 0) >= bytesLeft()) throw refusal()
}

export function isOutOfRoom(error: unknown): boolean {
  return error instanceof Refusal && error.code === 'recording_full'
}

/** Answers, notes and the end of a run are written however full the recording is. */
export function needsRoom({ kind, name }: Draft): boolean {
  if (kind === 'attempt') return name === 'ignored'
  if (kind === 'deep') return name === 'paused' || name === 'resumed'
  return kind !== 'run' && Object.hasOwn(SENT_KINDS, kind)
}

/** Makes one `gap` line for each stream and attempt in `drafts`. The gap carries the stream's last event number. */
export function gapsFor(drafts: Draft[]): Draft[] {
  const gaps = new Map<string, Draft & { data: { lost: number } }>()
  for (const { at, kind, device, stream, n, attempt, data } of drafts) {
    const key = `${device}/${stream}/${attempt}`
    const counted = kind === 'gap' ? fieldsOf(data).lost : undefined
    const lost = (gaps.get(key)?.data.lost ?? 0) + (typeof counted === 'number' ? counted : 1)
    gaps.set(key, { at, kind: 'gap', name: 'full', device, stream, n, attempt, data: { lost } })
  }
  return [...gaps.values()]
}

/** Reads the lines that steps are made from. Anyone with the report key could have sent them, so each is validated. */
import type { Step, Target } from '../../../../probes/core/replay/steps.ts'
import * as is from '../../base/schema.ts'
import type { Line } from '../../line.ts'
import type { ReplaySource } from '../base/source.ts'

const MAX_SIGN_LENGTH = 500
const MAX_PIXELS = 10_000_000

const sign = is.optional(is.string)
export const pixels = (value: unknown): value is number => is.number(value) && Math.abs(value) < MAX_PIXELS
export const SIGNS = is.object({
  role: sign,
  name: sign,
  testId: sign,
  selector: sign,
  row: sign,
  box: is.optional(is.array(pixels)),
})

/** The input shared by the readers of each sort of step. They add what they could not restore to `caveats`. */
export interface Reading {
  source: ReplaySource
  fills: Map<string, string>
  caveats: Set<string>
  /** The streams that belong to frames, and not to top-level pages. */
  frames: Set<string | undefined>
}

export interface Note<Data> {
  line: Line
  at: number
  stream: string | undefined
  data: Data
}

/** The deep record's `replay` lines of one name. */
export function notesOf<Data>({ source }: Reading, name: string, schema: is.Schema<Data>): Note<Data>[] {
  return source.lines.flatMap((line) => {
    const data: unknown = line.data
    const isWanted = line.kind === 'replay' && line.name === name && line.at <= source.endedAt
    return isWanted && schema(data) ? { line, at: line.at, stream: line.stream, data } : []
  })
}

export function targetOf(
  { frames }: Reading,
  stream: string | undefined,
  { role, name, testId, selector, row, box }: is.TypeOf<typeof SIGNS>,
): Target {
  const usable = (text: string | undefined): string | undefined =>
    text && text.length <= MAX_SIGN_LENGTH && !text.includes('[masked') ? text : undefined
  return {
    role: usable(role),
    name: usable(name),
    testId: usable(testId),
    selector: usable(selector),
    row: usable(row),
    box: box?.length === 4 ? (box as Target['box']) : undefined,
    inFrame: frames.has(stream) || undefined,
  }
}

/** Whether the step is input from a finger, a mouse or a key, to which the app may have reacted. */
export function isInput(step: Step): boolean {
  return step.do === 'tapAgain' || ('target' in step && step.do !== 'scroll')
}

/** When a step ended: the time of its last key, or of its release. */
export function endOf(step: Step): number {
  if (step.do === 'swipe') return step.at + (step.path.at(-1)?.[2] ?? 0)
  if (step.do === 'scroll') return step.at + (step.glideMs ?? 0)
  if ('gaps' in step) return (step.gaps ?? []).reduce((sum, gap) => sum + gap, step.at)
  return step.at + ('holdMs' in step ? (step.holdMs ?? 0) : 0)
}

export function isWithin(time: number, from: number, to: number): boolean {
  return time >= from && time <= to
}

/** The `--fill` flag that a caveat suggests, quoted for pasting into a shell. */
export function fillFlag(selector = ''): string {
  return `--fill '${selector.replace(/[^\x20-\x7e]|'/g, '')}=<text>'`
}

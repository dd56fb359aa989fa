import { stripVTControlCharacters } from 'node:util'
import type { Masker } from '../../probes/core/mask.ts'
import type { SentDraft } from '../../relay/model/line.ts'
import { createLineSplitter, createProbeJoiner, probeIn } from '../process/output.ts'
import { continues, traceIn } from './stack-traces.ts'

export type TimedDraft = SentDraft & { at: number }

export interface PrintedLines {
  write(text: string): void
  /** Emits a block that might have continued, once it has not grown for `quietMs`. Returns whether no block is waiting. */
  settle(quietMs: number): boolean
  end(): void
}

export interface Reading {
  masker: Masker
  nesting: number
  cwd: string
  root: string
  onDraft(draft: TimedDraft): void
  /** Called with each line that is not a probe, without its colours and not yet masked. */
  onText?(line: string): void
}

const LINE_CHARACTERS = 2000
const TRACE_CHARACTERS = 20_000
const MAX_FRAMES = 10

/** Turns one stream of a server's text into lines of the recording. A stack trace becomes one line. */
export function readPrinted(
  name: string,
  { masker, nesting, cwd, root, onDraft, onText }: Reading,
): PrintedLines {
  let block: string[] = []
  let beganAt = 0
  let addedAt = 0

  const masked = (text: string, most: number): string =>
    masker.text(text.slice(0, most)) + (text.length > most ? '…[cut]' : '')

  function endBlock(): void {
    const lines = block
    block = []
    const trace = traceIn(lines, cwd, root)
    const head = { at: beganAt, kind: 'output', name } as const
    if (!trace) {
      for (const line of lines)
        onDraft({ ...head, data: { server: true, text: masked(line, LINE_CHARACTERS) } })
      return
    }
    const text = masked(lines.join('\n'), TRACE_CHARACTERS)
    const data = { server: true, error: masked(trace.error, LINE_CHARACTERS), text }
    const [loc] = trace.frames
    onDraft({ ...head, data, loc, frames: loc && trace.frames.slice(0, MAX_FRAMES) })
  }

  const joiner = createProbeJoiner((printed) => {
    const probe = probeIn(printed, masker, nesting)
    const line = probe ? '' : stripVTControlCharacters(printed).trimEnd()
    if (!probe && !line) return
    if (probe || !continues(block, line)) endBlock()
    addedAt = Date.now()
    if (probe) return onDraft({ ...probe, at: addedAt })
    if (block.push(line) === 1) beganAt = addedAt
    onText?.(line)
  })
  const splitter = createLineSplitter(joiner.add)

  return {
    write: splitter.write,
    settle(quietMs) {
      if (Date.now() - addedAt >= quietMs) endBlock()
      return block.length === 0
    },
    end() {
      splitter.end()
      joiner.end()
      endBlock()
    },
  }
}

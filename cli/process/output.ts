import { stripVTControlCharacters } from 'node:util'
import type { Masker } from '../../probes/core/mask.ts'
import { parseProbeLine } from '../../probes/core/probe-line.ts'
import { checkNesting, parseExactly } from '../../relay/ingest/json.ts'
import type { SentDraft } from '../../relay/model/line.ts'
import { maskJson } from '../../relay/store/masking.ts'
import { printedToJson } from './printed.ts'

const KEPT_LINES = 150
const OUTPUT_CHARACTERS = 2000
const LINE_CHARACTERS = 256 * 1024
/** A tag that follows a quote is source code, as in the excerpt that a failing test prints. */
const PROBE_START = /(?<=^|\s)\[tapline\] /

/** Splits a stream's text into lines, in bounded memory. A line over the limit is truncated, and marked as cut. */
export function createLineSplitter(onLine: (line: string) => void): {
  write(text: string): void
  end(): void
} {
  let line = ''
  let length = 0
  const emit = (): void => {
    if (length > 0) onLine(length > line.length ? `${line}…[cut: ${length} characters in all]` : line)
    line = ''
    length = 0
  }
  return {
    end: emit,
    write(text) {
      for (const [index, part] of text.split(/[\r\n]/).entries()) {
        if (index > 0) emit()
        line += part.slice(0, LINE_CHARACTERS - line.length)
        length += part.length
      }
    },
  }
}

/** Joins a probe whose value was printed over several lines, as Node does for values of over 72 characters. */
export function createProbeJoiner(onLine: (line: string) => void): { add(line: string): void; end(): void } {
  let open: { text: string; indent: number } | undefined
  const end = (): void => {
    if (open) onLine(open.text)
    open = undefined
  }
  return {
    end,
    add(line) {
      if (!open && !line.includes('[tapline]')) return onLine(line)
      const text = stripVTControlCharacters(line)
      const indent = text.search(/\S|$/)
      const isProbe = PROBE_START.test(text)
      const isLast = indent === open?.indent && /^[\]}]/.test(text.slice(indent))
      if (open && !isProbe && (isLast || indent > open.indent) && open.text.length < LINE_CHARACTERS) {
        open.text += `\n${text}`
        return isLast ? end() : undefined
      }
      end()
      if (isProbe && /[[{]$/.test(text.trimEnd())) open = { text, indent }
      else onLine(line)
    },
  }
}

export function probeIn(line: string, masker: Masker, nesting: number): SentDraft | undefined {
  if (!line.includes('[tapline]')) return undefined
  const text = stripVTControlCharacters(line).replace(/^\uFEFF/, '')
  const start = text.search(PROBE_START)
  const probe = start < 0 ? undefined : parseProbeLine(text.slice(start))
  if (!probe) return undefined
  const { name, hypothesis, rest } = probe
  const read = (json: string | undefined): unknown => {
    if (!json) return undefined
    try {
      checkNesting(json, nesting)
      return maskJson(parseExactly(json), masker)
    } catch {
      return undefined
    }
  }
  let data = rest ? read(rest) : null
  if (data === undefined) data = read(printedToJson(rest)) ?? masker.text(rest)
  return { kind: 'probe', name: masker.text(name.slice(0, 200)), hypothesis, data }
}

/** Keeps the first and last lines of a run's output, and counts those between. */
export function createOutputKeeper(masker: Masker): {
  add(name: string, text: string): void
  lines(): SentDraft[]
} {
  type Kept = { at: number; name: string; text: string }
  const head: Kept[] = []
  const tail: Kept[] = []
  let omitted = 0
  const draftOf = ({ at, name, text }: Kept): SentDraft => {
    const shown = stripVTControlCharacters(text)
    const mark = text.length > OUTPUT_CHARACTERS ? '…[cut]' : ''
    return { at, kind: 'output', name, data: { text: masker.text(shown) + mark } }
  }
  return {
    add(name, text) {
      const kept = { at: Date.now(), name, text: text.slice(0, OUTPUT_CHARACTERS + 1) }
      if (head.length < KEPT_LINES) head.push(kept)
      else if (tail.push(kept) > KEPT_LINES && tail.shift()) omitted++
    },
    lines() {
      const between: SentDraft = {
        at: tail[0]?.at,
        kind: 'output',
        name: 'omitted',
        data: { text: `${omitted} lines`, lines: omitted },
      }
      return [...head.map(draftOf), ...(omitted > 0 ? [between] : []), ...tail.map(draftOf)]
    },
  }
}

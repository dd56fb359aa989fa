import { Transform } from 'node:stream'
import { Parser } from 'htmlparser2'
import { digest } from '../instrument/digest.ts'
import type { Instrumenter, ScriptCopy } from '../instrument/instrumenter.ts'
import { TOKEN_CHARACTERS } from '../instrument/pinned-digests.ts'
import type { Position } from '../instrument/positions.ts'
import type { Shifts } from '../sources/shifts.ts'

const SCRIPT_TYPE = /^\s*(?:|module|(?:text|application)\/(?:x-)?(?:java|ecma)script)\s*$/i
/** A script inside one of these elements is not run, or is parsed by other rules than HTML's. */
const OTHER_RULES = /^(?:svg|math|template|noscript|iframe|noembed|noframes)$/
const ENDS_OR_ESCAPES = /<\/?script|<!--/i

/**
 * Instruments a page's inline scripts as the page streams, and collects the integrity hashes in it. Only an
 * unfinished inline script is buffered. `onSent` gets the page's instrumented copy, if there is one.
 */
export function createPageTracer(
  url: string,
  instrumenter: Instrumenter,
  onSent: (copy: ScriptCopy | undefined) => void,
): Transform {
  const traced: { copy: ScriptCopy; start: Position }[] = []
  const closed: { start: number; end: number }[] = []
  let position: Position = { line: 1, column: 1 }
  let held = ''
  let heldFrom = 0
  let tail = ''
  let openAt: number | undefined
  let depth = 0

  const parser: Parser = new Parser({
    onopentag(name, { src, type = '' }) {
      if (OTHER_RULES.test(name)) depth++
      if (name === 'script' && depth === 0 && src === undefined && SCRIPT_TYPE.test(type))
        openAt = parser.endIndex + 1
    },
    onclosetag(name) {
      if (OTHER_RULES.test(name)) depth--
      if (name !== 'script' || openAt === undefined) return
      const length = held.slice(openAt - heldFrom).search(/<\/script[\s/>]/i)
      if (length > 0) closed.push({ start: openAt, end: openAt + length })
      openAt = undefined
    },
  })

  function take(upTo: number): string {
    const taken = held.slice(0, upTo - heldFrom)
    held = held.slice(taken.length)
    heldFrom += taken.length
    position = after(position, taken)
    return taken
  }

  async function traceScript(end: number): Promise<string> {
    const start = position
    const text = take(end)
    const { copy, changed } = await instrumenter.instrument({
      url,
      body: Buffer.from(text, 'latin1'),
      isInline: true,
    })
    const sent = changed?.toString('latin1') ?? text
    if (changed && ENDS_OR_ESCAPES.test(sent)) {
      traced.push({
        copy: { ...copy, tables: [], shifts: {}, untraced: [{ why: 'an inline script holds markup' }] },
        start,
      })
      return text
    }
    if (changed || copy.untraced.length > 0) traced.push({ copy, start })
    return sent
  }

  /**
   * `text` is bytes read as latin1. Markup is ASCII in every encoding except UTF-16, so a UTF-16 page's
   * scripts are not found.
   */
  async function write(text: string): Promise<Buffer> {
    instrumenter.pinned.collect(tail + text)
    tail = (tail + text).slice(-TOKEN_CHARACTERS)
    held += text
    parser.write(text)
    let output = ''
    for (const { start, end } of closed.splice(0)) output += take(start) + (await traceScript(end))
    return Buffer.from(output + take(openAt ?? Infinity), 'latin1')
  }

  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      write(chunk.toString('latin1')).then((output) => done(null, output), done)
    },
    flush(done) {
      onSent(asOneCopy(traced))
      done(null, Buffer.from(held, 'latin1'))
    },
  })
}

/**
 * Returns the position after `bytes`, which are assumed to be UTF-8. Columns count UTF-16 code units, as in
 * JavaScript.
 */
function after({ line, column }: Position, bytes: string): Position {
  const lines = bytes.split('\n')
  const last = (lines.at(-1) ?? '').replace(/[\x80-\xbf]/g, '').replace(/[\xf0-\xf7]/g, '  ')
  return { line: line + lines.length - 1, column: (lines.length > 1 ? 1 : column) + last.length }
}

function asOneCopy(scripts: { copy: ScriptCopy; start: Position }[]): ScriptCopy | undefined {
  const copies = scripts.map(({ copy }) => copy)
  if (!copies[0]) return undefined
  const shifts: Shifts = {}
  for (const { copy, start } of scripts) {
    for (const [line, pairs] of Object.entries(copy.shifts[''] ?? {})) {
      const indent = line === '1' ? start.column - 1 : 0
      const inPage = start.line + Number(line) - 1
      shifts[inPage] = [
        ...(shifts[inPage] ?? []),
        ...pairs.map((value, i) => (i % 2 ? value : value + indent)),
      ]
    }
  }
  const tables = copies.flatMap((copy) => copy.tables)
  const untraced = [...new Set(copies.flatMap((copy) => copy.untraced.map(({ why }) => why)))].map((why) => ({
    why,
  }))
  const id = digest(...tables.map(({ key }) => key), JSON.stringify([shifts, untraced]))
  return { ...copies[0], id, tables, shifts: { '': shifts }, untraced }
}

/** A rough scanner for source code in any language. It only tells code from comments and strings. */
import type { Span } from './regions.ts'

export type Syntax = 'python' | 'shell' | 'hash' | 'dashes' | 'braces'

const SYNTAXES: [RegExp, Syntax][] = [
  [/\.py[iw]?$/i, 'python'],
  [/\.(ba|z|k)?sh$/i, 'shell'],
  [/\.(r|rb|pl|ya?ml|toml|ps1|exs?)$/i, 'hash'],
  [/\.(lua|hs|sql)$/i, 'dashes'],
]
const QUOTED = String.raw`"(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}'`
const HASH_NOISE = new RegExp(String.raw`"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|${QUOTED}|(?<![$\w{])#.*`, 'g')
const NOISE: Record<Syntax, RegExp> = {
  python: HASH_NOISE,
  shell: HASH_NOISE,
  hash: HASH_NOISE,
  dashes: new RegExp(`${QUOTED}|--.*`, 'g'),
  braces: new RegExp(
    String.raw`\\.|${QUOTED}|\x60(?:[^\x60\\]|\\[^]){0,5000}\x60|(?<!:)//.*|/\*[^]*?(?:\*/|$)|<!--[^]*?(?:-->|$)|# ?(?:end)?region.*`,
    'g',
  ),
}
/** Captures interpolations such as `{name}` and `$name`, since a name in a template string is still a use of that name. */
const INTERPOLATED = /(\{[^{}"'\n]{0,200}\}|\$\w+)|[^\r\n]/g

export function syntaxOf(path: string, text: string): Syntax {
  const [, interpreter] = /^#!.{0,80}?(python|\b(?:ba|z|da)?sh\b)/.exec(text) ?? []
  if (interpreter) return interpreter === 'python' ? 'python' : 'shell'
  return SYNTAXES.find(([pattern]) => pattern.test(path))?.[1] ?? 'braces'
}

const blank = (text: string): string => text.replace(/[^\r\n]/g, ' ')

/** Replaces comments and the contents of strings with spaces, so that offsets do not change. */
export function codeOnly(text: string, syntax: Syntax): string {
  return text.replace(NOISE[syntax], (noise) =>
    /^["'`]/.test(noise)
      ? `"${noise.slice(1, -1).replace(INTERPOLATED, (_all, kept) => kept ?? ' ')}"`
      : blank(noise),
  )
}

/** Blanks spans that are in order and do not overlap. */
export function blankOut(text: string, spans: Span[]): string {
  let position = 0
  const pieces = spans.map(({ start, end }) => {
    const piece = text.slice(position, start) + blank(text.slice(start, end))
    position = end
    return piece
  })
  return pieces.join('') + text.slice(position)
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length
}

/** The nearest line before `offset` that is not blank. */
export function lineBefore(code: string, offset: number): string {
  const head = code.slice(0, offset).trimEnd()
  return head.slice(head.lastIndexOf('\n') + 1)
}

/** The nearest line from `offset` on that is not blank. */
export function lineAfter(code: string, offset: number): string {
  const first = offset + code.slice(offset).search(/\S|$/)
  return /.*/.exec(code.slice(code.lastIndexOf('\n', first) + 1))?.[0].trimEnd() ?? ''
}

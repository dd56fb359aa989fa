/** Which names a piece of code defines, and where they can be used. These are heuristics, for any language. */

import { indentOf, type Syntax } from './code.ts'
import type { Span } from './regions.ts'

const NAME = String.raw`[A-Za-z_$][\w$]{0,99}`
const DECLARATIONS = [
  String.raw`\b(?:const|let|var|val|local|function\*?|func|fun|fn|def|class|enum)\s+(?:mut\s+|function\s+)?(${NAME})`,
  String.raw`\b(?:const|let|var)\s*[[{]([^=;]{1,300})[\]}]\s*=`,
  String.raw`\bimport\s+(?:type\s+)?([\w$*,{}\s]{1,500}?)\s*from\s*"`,
  String.raw`\bimport[ \t]+(?:static[ \t]+)?(?:\w+\.){1,20}(\w+);`,
  String.raw`\bimport[ \t]+(\w+)[ \t]+"`,
  String.raw`^[ \t]*(${NAME}(?:, ?${NAME}){0,9}) ?:=`,
  // C, Java and similar languages: a type, then the name.
  String.raw`^[ \t]*(?!(?:return|await|new|else|throw|yield|go|defer|echo|export)\b)(?=\w)(?:[\w.<>[\]*]{1,80} ){1,6}\*?(${NAME}) ?(?:=(?!=)|\([^()]{0,300}\)[\w ,]{0,80}\{)`,
].map((source) => new RegExp(source, 'gm'))
const SCRIPT_DECLARATIONS = [
  /\b(?:def|class|function)[ \t]+(\w+)/g,
  /\bimport[ \t]+\(?([\w., \t]{1,500})/g,
  /^[ \t]*(\w+)\(\)\s*\{/gm,
  /^[ \t]*(?:export |local )?(\w+)[ \t]*(?:=(?!=)|<-)/gm,
]

/** Blanks the bodies of blocks, such as braces after a call or an arrow, because names defined there are local. */
function outermost(code: string): string {
  const isBody: boolean[] = []
  let depth = 0
  return code.replace(/[{}]|[^{}]+/g, (piece, index: number) => {
    if (piece === '{') {
      isBody.push(
        !/\b(import|const|let|var|type|,)\s*$|,\s*$/.test(code.slice(Math.max(0, index - 12), index)),
      )
      if (isBody.at(-1)) depth++
    } else if (piece === '}') {
      if (isBody.pop()) depth--
    } else if (depth > 0) return ' '
    return piece
  })
}

/** Drops the bodies of Python's functions. */
export function outsideFunctions(code: string): string {
  let within = Infinity
  const isOutside = (line: string): boolean => {
    if (!line.trim() || indentOf(line) > within) return false
    within = /^\s*(async )?def /.test(line) ? indentOf(line) : Infinity
    return true
  }
  return code.split('\n').filter(isOutside).join('\n')
}

/** The names that `code` defines at any depth. */
export function definedNames(code: string, syntax: Syntax): Set<string> {
  const patterns = syntax === 'braces' || syntax === 'dashes' ? DECLARATIONS : SCRIPT_DECLARATIONS
  const lists = patterns.flatMap((pattern) => [...code.matchAll(pattern)].map((match) => match[1] as string))
  // In `a as b` and `a: b`, the new name is the last word. In `os.path`, it is the first.
  const names = lists
    .flatMap((list) => list.split(/[,{}]/))
    .map(
      (item) =>
        item
          .trim()
          .split(/[\s:]+/)
          .at(-1)
          ?.replace(/^\.+/, '')
          .split('.')[0] ?? '',
    )
  return new Set(names.filter((name) => /^[\w$]+$/.test(name) && name !== '_'))
}

/** The names that `code` defines and that are visible to the code around it. */
export function offeredNames(code: string, syntax: Syntax): Set<string> {
  return definedNames(syntax === 'python' ? outsideFunctions(code) : outermost(code), syntax)
}

/** The block of `code` around `span`, in which the names defined there can be used. */
export function scopeAround(code: string, span: Span, syntax: Syntax, indent: number): string {
  if (syntax === 'python') return functionAround(code, span, indent)
  if (syntax !== 'braces') return code
  const edge = (from: number, step: 1 | -1): number => {
    let index = from
    for (let depth = 0; code[index] !== undefined; index += step) {
      if (code[index] === '{') depth += step
      else if (code[index] === '}') depth -= step
      if (depth < 0) break
    }
    return Math.max(index, 0)
  }
  return code.slice(edge(span.start - 1, -1), edge(span.end, 1))
}

function functionAround(code: string, span: Span, indent: number): string {
  const before = code.slice(0, span.start).split('\n')
  let limit = indent
  const first = before.findLastIndex((line) => {
    if (!line.trim() || indentOf(line) >= limit || /^\s*\)/.test(line)) return false
    limit = indentOf(line)
    return /^\s*(async )?def /.test(line)
  })
  if (first < 0) return code
  const after = code.slice(span.end).split('\n')
  const last = after.findIndex((line) => line.trim() && indentOf(line) <= limit)
  return [...before.slice(first), ...after.slice(0, last < 0 ? undefined : last)].join('\n')
}

/** A member such as `a.name`, and a key such as `{ name: 1 }`, are not uses. */
export function usesName(code: string, name: string): boolean {
  const word = name.replaceAll('$', '\\$')
  return new RegExp(String.raw`(?<!\w|[^.]\.)(?!(?<=[{,]\s{0,40})${word}:)${word}(?![\w$])`).test(code)
}

/** A template may also spell `PayButton` as `<pay-button>`, and `vFocus` as `v-focus`. */
export function pageUsesName(page: string, name: string): boolean {
  const hyphenated = name.replace(/\B[A-Z]/g, '-$&').toLowerCase()
  return usesName(page, name) || (hyphenated.includes('-') && usesName(page, hyphenated))
}

/** Adds marked code so that removing it gives the same bytes back. */
import { isAsInjected } from '../../relay/project/regions/injected.ts'
import { TAG } from '../../relay/project/regions/markers.ts'
import { cut, findRegions, INJECTED } from '../../relay/project/regions/regions.ts'

/** The opening and closing of a comment. `inline` is for use within a line, so it must have a closing delimiter. */
export interface Comments {
  line: [string, string]
  inline: [string, string]
}

export const SCRIPT: Comments = { line: ['// ', ''], inline: ['/* ', ' */'] }
export const MARKUP: Comments = { line: ['<!-- ', ' -->'], inline: ['<!-- ', ' -->'] }

export interface Insertion {
  at: number
  lines: string[]
  comments: Comments
  /** Insert exactly at `at`, even if that is the end of a line. */
  inline?: boolean
}

export function marked(
  lines: string[],
  session: string,
  label: string,
  [open, close]: [string, string],
): string[] {
  return [
    `${open}#region ${TAG} ${session} ${label}${close}`,
    ...lines,
    `${open}#endregion ${TAG} ${session}${close}`,
  ]
}

/** Inserts whole lines if `at` is at the start or end of a line, and otherwise inserts within the line. */
export function insert(text: string, { at, lines, comments, inline }: Insertion, session: string): string {
  const splice = (index: number, added: string): string => text.slice(0, index) + added + text.slice(index)
  const lineBreak = /\r\n|\n|\r/.exec(text)?.[0] ?? '\n'
  const lineStart = Math.max(text.lastIndexOf('\n', at - 1), text.lastIndexOf('\r', at - 1), -1) + 1
  const before = at === 0 ? '' : text.slice(lineStart, at)
  const block = (indent = ''): string =>
    marked(lines, session, INJECTED, comments.line)
      .map((line) => indent + line)
      .join(lineBreak)

  if (!inline && /^[ \t]*$/.test(before)) return splice(at - before.length, block(before) + lineBreak)
  const [rest, ending] = /^[ \t]*(\r\n|\n|\r|$)/.exec(text.slice(at)) ?? []
  if (inline || rest === undefined)
    return splice(at, marked(lines, session, INJECTED, comments.inline).join(''))
  const next = at + rest.length
  if (!ending) return splice(next, lineBreak + block())
  return splice(next, block(/^[ \t]*(?=\S)/.exec(text.slice(next))?.[0]) + lineBreak)
}

/** The text without what any session's `inject` added, so that injecting again replaces it. */
export function withoutInjection(text: string): string {
  return cut(
    text,
    findRegions(text).regions.filter((region) => isAsInjected(text, region)),
  )
}

/** The offset for a script's first import: after any hashbang, directives and pragmas, which work only at the top. */
export function afterPreamble(script: string): number {
  const piece = /\s*(?:(#!.*|(["'])use [\w ]+\2;?)|\/\/.*|\/\*[\s\S]*?\*\/)/gy
  let end = 0
  for (const { 0: text, 1: directive, index } of script.matchAll(piece))
    if (directive || /^\s*\/\/\/|@(ts-nocheck|ts-check|jsx|flow)/.test(text)) end = index + text.length
  return end
}

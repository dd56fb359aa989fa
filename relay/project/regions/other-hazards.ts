/** Decides by pattern which regions are unsafe to remove, in languages that Tapline has no parser for. */
import * as read from './code.ts'
import { EMPTY_BLOCK, type Hazard, nameInUse, notForProbes, notLogging, OPEN_BRACKET } from './hazard.ts'
import { definedNames, offeredNames, scopeAround, usesName } from './names.ts'
import { findAppDefinition } from './other-definitions.ts'
import { findOtherEffect, withoutShellReads } from './other-logging.ts'
import type { Region } from './regions.ts'

const PRINTS_PAGE = /\.(php|phtml|cgi)$/i
const CONTINUES = /^\s*(else|elif|elsif|elseif|except|catch|finally|rescue|ensure)\b/

/** Whether the code ends in a header that still needs a body, like `if (a(b))` or `else`, but not `if (a) b()`. */
function awaitsBody(code: string): boolean {
  const head = code.trimEnd()
  if (!head.endsWith(')')) return /(\belse|\bdo|=>|->)$/.test(head.slice(-10))
  let index = head.length
  for (let depth = 0; index-- > 0; ) {
    depth += Number(head[index] === ')') - Number(head[index] === '(')
    if (depth === 0) break
  }
  return /\b(if|for|foreach|while|using|lock)\s*$/.test(head.slice(Math.max(0, index - 40), index))
}

function pairsUp(code: string, opener: RegExp, closer: RegExp): boolean {
  let depth = 0
  for (const [word] of code.matchAll(new RegExp(`${opener.source}|${closer.source}`, 'gm'))) {
    depth += opener.test(word) ? 1 : -1
    if (depth < 0) return false
  }
  return depth === 0
}

/** Whether `code` consists of complete statements. `after` is the line that follows it. */
function standsAlone(code: string, after: string, syntax: read.Syntax): boolean {
  if (CONTINUES.test(code) || !pairsUp(code, /[([{]/, /[)\]}]/)) return false
  if (syntax === 'braces') return !awaitsBody(code) && !CONTINUES.test(after)
  if (syntax !== 'python')
    return (
      pairsUp(code, /^[ \t]*(if|unless|for|def)\b(?!.*\{)/, /\b(fi|end)\b/) &&
      (!/\belse/.test(code) || /\bif\b/.test(code)) &&
      !/(&&|\||\\)\s*$/.test(code)
    )
  const indent = read.indentOf(read.lineAfter(code, 0))
  const leavesItsBlock = code.split('\n').some((line) => line.trim() && read.indentOf(line) < indent)
  const goesOn = read.indentOf(after) > indent || (read.indentOf(after) === indent && CONTINUES.test(after))
  return !leavesItsBlock && !goesOn
}

function isWholeBody(code: string, before: string, after: string, syntax: read.Syntax): boolean {
  const last = read.lineBefore(before, before.length)
  if (syntax === 'python')
    return last.endsWith(':') && read.indentOf(after) < read.indentOf(read.lineAfter(code, 0))
  if (syntax !== 'shell') return awaitsBody(before)
  return (
    /(&&|\||\\)$/.test(last) ||
    (/(\b(then|do|else)|\{)$/.test(last) && /^\s*((fi|done|else|elif)\b|\})/.test(after))
  )
}

/** `going` lists the regions that are to be removed. Returns a function that checks one of them. */
export function createOtherCheck(
  path: string,
  text: string,
  going: Region[],
  importerOf?: (name: string) => string | undefined,
): (region: Region) => Hazard | undefined {
  const syntax = read.syntaxOf(path, text)
  const bodyOf = ({ body }: Region): string => {
    const code = text.slice(body.start, body.end)
    return syntax === 'shell' ? withoutShellReads(code) : code
  }
  const rest = read.codeOnly(read.blankOut(text, going), syntax)
  const probes = going.map((region) => read.codeOnly(bodyOf(region), syntax)).join('\n')
  const probeNames = definedNames(probes, syntax)
  const restImports = rest.match(/^[ \t]*(import|from) .*/gm)?.join('\n') ?? ''
  const isHelper = (name: string): boolean => probes.includes(`def ${name}(`)

  return (region) => {
    const code = read.codeOnly(bodyOf(region), syntax)
    if (!code.trim()) return undefined
    const indent = read.indentOf(read.lineAfter(code, 0))
    const scope = scopeAround(rest, region, syntax, indent)
    for (const name of offeredNames(code, syntax)) {
      if (usesName(restImports, name) && /\bimport\b/.test(code)) continue
      if (usesName(scope, name)) return nameInUse(name)
      const importer = syntax === 'python' && indent === 0 && importerOf?.(name)
      if (importer) return nameInUse(name, importer)
    }
    const after = read.lineAfter(rest, region.end)
    if (!standsAlone(code, after, syntax)) return OPEN_BRACKET
    if (isWholeBody(code, rest.slice(0, region.start), after, syntax)) return EMPTY_BLOCK
    // In a language with declarations, assigning to a name that the probe did not declare changes the app's variable.
    const isOwn = (name: string): boolean =>
      syntax === 'braces' && !name.startsWith('$') ? probeNames.has(name) : !usesName(scope, name)
    const effect = findOtherEffect(bodyOf(region), {
      syntax,
      isOwn,
      isHelper,
      printsPage: PRINTS_PAGE.test(path),
    })
    if (effect !== undefined) return notLogging(effect)
    const name = findAppDefinition(text.slice(region.body.start, region.body.end), code, probes, syntax)
    return name === undefined ? undefined : notForProbes(name)
  }
}

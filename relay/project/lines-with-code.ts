import type { Node } from '@babel/types'
import { findScriptElements, parseScript } from './regions/parsers.ts'
import { childrenOf } from './regions/script-tree.ts'

const MARKUP = /\.(?:vue|svelte|html?|astro)$/
/** Nodes that the build removes, or that have nothing to run in the browser. */
const NOT_RUN =
  /^(?:TS(?:Interface|TypeAlias|Declare|Type(?:Annotation|Parameter))|Import|ExportAll|JSXText|JSXClosing|Directive|Comment)/
const HOLDS_ONLY = /^(?:File|Program|BlockStatement|ClassBody|TemplateElement|CatchClause)$/

/** The lines on which runnable code starts. Returns undefined for a file that is not a script, or does not parse. */
export function linesWithCode(file: string, text: string): Set<number> | undefined {
  if (!MARKUP.test(file)) return scriptLines(text, 0)
  const lineOf = (offset: number): number => text.slice(0, offset).split('\n').length
  // A template compiles to code too. Only the build knows which of its lines do, so count every line that is not blank.
  const lines = new Set(text.split('\n').flatMap((line, index) => (line.trim() ? index + 1 : [])))
  for (const { content } of findScriptElements(text)) {
    const first = lineOf(content.start)
    const own = scriptLines(text.slice(content.start, content.end), first - 1)
    for (let line = first; own && line <= lineOf(content.end); line++) if (!own.has(line)) lines.delete(line)
  }
  return lines
}

function scriptLines(text: string, linesBefore: number): Set<number> | undefined {
  const lines = new Set<number>()
  function visit(node: Node): void {
    const inner = node.type === 'ExportNamedDeclaration' ? node.declaration : node
    if (!inner || NOT_RUN.test(inner.type)) return
    if (node.loc && !HOLDS_ONLY.test(node.type)) lines.add(linesBefore + node.loc.start.line)
    childrenOf(node).forEach(visit)
  }
  const parsed = parseScript(text)
  if (parsed) visit(parsed.program)
  return parsed && lines
}

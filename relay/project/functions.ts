/** Which of a script's functions an edit changed. Comments, layout and probes make no difference. */
import { createHash } from 'node:crypto'
import type { Function as FunctionNode, Node } from '@babel/types'
import type { FileState, FunctionState } from '../model/base/attempt-data.ts'
import { findScriptElements, parseScript } from './regions/parsers.ts'
import { childrenOf, isFunction } from './regions/script-tree.ts'
import { withoutProbes } from './regions/without-probes.ts'

interface Outline {
  functions: FunctionState[]
  /** A hash of all the code outside functions. */
  rest: string
}

const SCRIPT = /\.(?:[cm]?[jt]s|[jt]sx)$/
const COMPONENT = /\.(?:vue|svelte|html?)$/
const MAX_FUNCTIONS = 50
/** Adding or removing such a declaration has no effect until other code changes too. */
const DECLARES_ONLY = /^(?:FunctionDeclaration|TSInterfaceDeclaration|TSTypeAliasDeclaration)$/
const POSITION = new Set(['start', 'end', 'loc', 'range', 'extra'])

export function hasFunctions(path: string): boolean {
  return SCRIPT.test(path) || COMPONENT.test(path)
}

/** Returns an empty object if either version does not parse, or if over `MAX_FUNCTIONS` functions differ. */
export function changedFunctions(
  path: string,
  was: string,
  now: string,
): Pick<FileState, 'functions' | 'rest'> {
  const bare = withoutProbes(path, now)
  const [before, after] = [outlineOf(path, withoutProbes(path, was)), outlineOf(path, bare)]
  const placed = bare === now ? after : outlineOf(path, now)
  if (!before || !after || placed?.functions.length !== after.functions.length) return {}
  const unmatched = before.functions.map(({ hash }) => hash)
  const functions = after.functions.flatMap(({ hash }, index) => {
    const match = unmatched.indexOf(hash)
    if (match >= 0) unmatched.splice(match, 1)
    return match >= 0 ? [] : { ...(placed.functions[index] as FunctionState), hash }
  })
  if (functions.length > MAX_FUNCTIONS) return {}
  return { functions, rest: after.rest === before.rest ? undefined : after.rest }
}

function hashOf(text: string): string {
  return createHash('sha1').update(text).digest('hex').slice(0, 12)
}

/** Separates a component's scripts from its markup. The scripts keep their line numbers. */
function splitComponent(text: string): { script: string; markup: string } {
  const parts = { script: '', markup: '' }
  let from = 0
  for (const { content } of findScriptElements(text)) {
    const between = text.slice(from, content.start)
    parts.markup += between
    parts.script += `;${between.replace(/[^\r\n]/g, '')}${text.slice(content.start, content.end)}`
    from = content.end
  }
  return { ...parts, markup: parts.markup + text.slice(from) }
}

function outlineOf(path: string, text: string): Outline | undefined {
  const { script, markup } = COMPONENT.test(path) ? splitComponent(text) : { script: text, markup: '' }
  const program = parseScript(script)?.program
  if (!program) return undefined
  const functions: FunctionState[] = []

  function visit(node: Node, parent: Node | undefined, outerNames: string): void {
    const name = isFunction(node) ? nameOf(node, parent) : ''
    const names = name ? `${outerNames}/${name}` : outerNames
    if (isFunction(node)) {
      const line = node.loc?.start.line ?? 0
      const bodyLine = (node.body.type === 'BlockStatement' && node.body.loc?.start.line) || line
      functions.push({ name, line, bodyLine, hash: hashOf(names + ownText(node)) })
    }
    for (const child of childrenOf(node)) visit(child, node, names)
  }
  visit(program, undefined, '')
  for (const [index, one] of functions.entries()) {
    const next = functions[index + 1]
    if (next && next.line <= one.bodyLine) one.sharesLine = next.sharesLine = true
  }
  return { functions, rest: hashOf(ownText(program) + markup.replace(/\s+/g, ' ')) }
}

/** Serialises a node's syntax, without the functions nested in it. */
function ownText(root: Node): string {
  const declaresOnly = (node: Node | null): boolean =>
    DECLARES_ONLY.test((node?.type === 'ExportNamedDeclaration' ? node.declaration : node)?.type ?? '')
  return JSON.stringify(root, (key, value) => {
    if (POSITION.has(key)) return undefined
    if (typeof value === 'bigint') return String(value)
    if (Array.isArray(value)) return value.filter((item) => !declaresOnly(item))
    if (value === root || typeof value?.type !== 'string' || !isFunction(value)) return value
    return 'key' in value ? value.key : 'function'
  })
}

function nameOf(node: FunctionNode, parent: Node | undefined): string {
  const own = ('id' in node && node.id) || ('key' in node && node.key)
  if (own) return lastName(own) ?? '(anonymous)'
  if (parent?.type === 'CallExpression') return `${lastName(parent.callee) ?? 'a'} callback`
  const holder = parent && childrenOf(parent)[0]
  return (holder && lastName(holder)) ?? '(anonymous)'
}

function lastName(node: Node): string | undefined {
  if (node.type === 'MemberExpression') return lastName(node.property)
  if (node.type === 'PrivateName') return `#${node.id.name}`
  return node.type === 'Identifier' ? node.name : undefined
}

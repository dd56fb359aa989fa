/** A parsed script, with each node's parent and the declaration that each name refers to. */
import type { Function as FunctionNode, Node } from '@babel/types'
import { parseScript } from './parsers.ts'
import type { Span } from './regions.ts'

export interface Binding {
  name: string
  /** The declarator, function, class or import that declares the name. */
  declaration: Node
  scope: Node
}

export interface ScriptTree {
  program: Node
  nodes: Node[]
  parentOf(node: Node): Node | undefined
  /** Excludes a final semicolon, because code that omits semicolons may put one at the start of the next statement. */
  spanOf(node: Node): Span
  sourceOf(node: Node): string
  /** The declarations that a name refers to. A `var` may have several, and a global has none. */
  bindingsOf(node: Node): Binding[]
}

const BLOCK = /^(Program|BlockStatement|StaticBlock|TSModuleBlock|SwitchStatement|For(In|Of)?Statement)$/

const isNode = (value: unknown): value is Node => typeof (value as Node | undefined)?.type === 'string'
export const isFunction = (node: Node): node is FunctionNode =>
  /^(Function(Declaration|Expression)|ArrowFunctionExpression|(Object|Class|ClassPrivate)Method)$/.test(
    node.type,
  )

export function childrenOf(node: Node): Node[] {
  const children: Node[] = Object.values(node).flat().filter(isNode)
  return children.sort((a, b) => (a.start ?? 0) - (b.start ?? 0))
}

/** The node and all its descendants. */
export function nodesIn(root: Node): Node[] {
  const nodes = [root]
  for (const node of nodes) for (const child of childrenOf(node)) nodes.push(child)
  return nodes
}

function namesIn(pattern: Node | null | undefined): string[] {
  if (pattern?.type === 'Identifier') return [pattern.name]
  if (pattern?.type === 'AssignmentPattern') return namesIn(pattern.left)
  if (pattern?.type === 'ObjectProperty') return namesIn(pattern.value)
  return pattern && /Pattern$|^RestElement$|^TSParameterProperty$/.test(pattern.type)
    ? childrenOf(pattern).flatMap(namesIn)
    : []
}

/** Returns false for the `b` in `a.b` and in `{ b: 1 }`. */
function isVariable(node: Node, parent: Node | undefined): boolean {
  if (!parent || ('computed' in parent && parent.computed)) return true
  if (parent.type === 'JSXAttribute') return false
  if (parent.type === 'ImportSpecifier') return parent.local === node
  return !('property' in parent && parent.property === node) && !('key' in parent && parent.key === node)
}

export function readScript(text: string): ScriptTree | undefined {
  const file = parseScript(text)
  if (!file) return undefined
  const { program } = file
  const nodes = nodesIn(program)
  const parents = new Map(nodes.flatMap((node) => childrenOf(node).map((child) => [child, node] as const)))
  const tokens: Span[] = (file.tokens ?? []).filter(({ type }) => typeof type !== 'string')
  const beforeSemicolon = new Map<number, number | undefined>()
  for (const [index, { start, end }] of tokens.entries())
    if (end === start + 1 && text[start] === ';') beforeSemicolon.set(end, tokens[index - 1]?.end)

  const scopes = new Map<Node, Binding[]>()
  function declare(patterns: (Node | null | undefined)[], declaration: Node, scope: Node): void {
    const bindings = scopes.get(scope) ?? []
    bindings.push(...patterns.flatMap(namesIn).map((name) => ({ name, declaration, scope })))
    scopes.set(scope, bindings)
  }
  function scopeAround(node: Node, isHoisted: boolean): Node {
    const parent = parents.get(node)
    if (!parent) return program
    const isBody = isFunction(parents.get(parent) ?? program)
    return BLOCK.test(parent.type) && (isBody || !isHoisted) ? parent : scopeAround(parent, isHoisted)
  }
  for (const node of nodes) {
    if (isFunction(node)) declare(node.params, node, node)
    if (node.type === 'CatchClause') declare([node.param], node, node)
    else if (node.type === 'VariableDeclaration')
      for (const one of node.declarations) declare([one.id], one, scopeAround(node, node.kind === 'var'))
    else if (node.type === 'ImportDeclaration')
      for (const { local } of node.specifiers) declare([local], node, program)
    else if (node.type.endsWith('Declaration') && 'id' in node)
      declare([node.id], node, scopeAround(node, false))
  }

  const sourceOf = (node: Node): string => text.slice(node.start ?? 0, node.end ?? 0)
  return {
    program,
    nodes,
    sourceOf,
    parentOf: (node) => parents.get(node),
    spanOf(node) {
      const [start, end] = [node.start ?? 0, node.end ?? 0]
      if (node.type !== 'JSXText') return { start, end: Math.max(start, beforeSemicolon.get(end) ?? end) }
      const words = sourceOf(node)
      return { start: end - words.trimStart().length, end: start + words.trimEnd().length }
    },
    bindingsOf(node) {
      if (node.type !== 'Identifier' && node.type !== 'JSXIdentifier') return []
      if (!isVariable(node, parents.get(node))) return []
      for (let scope = parents.get(node); scope; scope = parents.get(scope)) {
        const bindings = scopes.get(scope)?.filter(({ name }) => name === node.name)
        if (bindings?.length) return bindings
      }
      return []
    },
  }
}

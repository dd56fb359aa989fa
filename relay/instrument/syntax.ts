import { type AnyNode, type Options, type Program, parse } from 'acorn'

export type { AnyNode, Program }
export type NodeOf<Type extends AnyNode['type']> = Extract<AnyNode, { type: Type }>
export type FunctionNode = NodeOf<'FunctionDeclaration' | 'FunctionExpression' | 'ArrowFunctionExpression'>

const OPTIONS: Options = { ecmaVersion: 'latest', preserveParens: true }
const LOOKS_LIKE_MODULE = /^\s*(?:import[\s{*"']|export[\s{*])/m

/**
 * The proxy cannot tell a module from a classic script, so both are tried.
 * If both fail, throws the error of the likelier type.
 */
export function parseScript(code: string): Program {
  const types = LOOKS_LIKE_MODULE.test(code)
    ? (['module', 'script'] as const)
    : (['script', 'module'] as const)
  try {
    return parse(code, { ...OPTIONS, sourceType: types[0] })
  } catch (error) {
    try {
      return parse(code, { ...OPTIONS, sourceType: types[1] })
    } catch {
      throw error
    }
  }
}

export function isFunction(node: AnyNode): node is FunctionNode {
  const { type } = node
  return type === 'FunctionDeclaration' || type === 'FunctionExpression' || type === 'ArrowFunctionExpression'
}

function isNode(value: unknown): value is AnyNode {
  return typeof (value as AnyNode | null)?.type === 'string'
}

export function forEachChild(node: AnyNode, visit: (child: AnyNode) => void): void {
  for (const key in node) {
    const value: unknown = node[key as keyof AnyNode]
    if (Array.isArray(value)) {
      for (const item of value) if (isNode(item)) visit(item)
    } else if (isNode(value)) visit(value)
  }
}

/** The names that a parameter or a declaration binds. */
export function boundNames(pattern: AnyNode | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name]
    case 'AssignmentPattern':
      return boundNames(pattern.left)
    case 'RestElement':
      return boundNames(pattern.argument)
    case 'ArrayPattern':
      return pattern.elements.flatMap(boundNames)
    case 'ObjectPattern':
      return pattern.properties.flatMap((one) => boundNames(one.type === 'Property' ? one.value : one))
    default:
      return []
  }
}

/** Returns the last directive, such as `'use strict'`. Directives must stay at the start of a body. */
export function lastDirective(statements: AnyNode[]): AnyNode | undefined {
  const isDirective = (node: AnyNode): boolean => node.type === 'ExpressionStatement' && 'directive' in node
  const firstOther = statements.findIndex((node) => !isDirective(node))
  return statements[(firstOther < 0 ? statements.length : firstOther) - 1]
}

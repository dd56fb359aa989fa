/**
 * Finds the code that reads an original variable in a built script. A minifier may have renamed the variable,
 * or a bundler may have turned it into a property.
 */
import type { Scope } from 'eslint-scope'
import { scopesOf } from './expressions.ts'
import { lastName } from './function-names.ts'
import type { Original } from './original.ts'
import { type AnyNode, forEachChild, type Program } from './syntax.ts'

type Variable = Scope['variables'][number]

interface Import {
  /** The exported name, such as `default`, or `*` for the whole module. */
  exported: string
  /** The last segment of the module's path, as a bundler would write it in a variable's name. */
  module: string
}

const WORD = /^[\p{ID_Start}$_][\p{ID_Continue}$]*/u
const IMPORT = /\bimport\s+(?!type\b)([^'";]+?)\s*from\s*['"]([^'"]+)['"]/g
const MODULE_VARIABLE = /__WEBPACK_IMPORTED_MODULE_|^__TURBOPACK__imported__module__|^import_/

/** Returns a function that gives the code for a name, as seen from within `ancestors`. */
export function createSpeller(
  code: string,
  program: Program,
  original: Original,
): (name: string, ancestors: AnyNode[]) => string {
  const scopes = scopesOf(program)
  const lines = original.text.split(/\r\n|[\r\n]/)
  const imports = importsIn(original.text)
  const parents = parentsIn(program)
  const textOf = ({ start, end }: AnyNode): string =>
    code.slice(start, end).replace(/\/\*.*?\*\/|\s*[\r\n]\s*/gs, '')

  /** Returns the original identifier at an offset, if the source map has an entry that starts exactly there. */
  function nameAt(offset: number): string | undefined {
    const { line = 0, column } = original.positionOf(offset) ?? {}
    const before = original.positionOf(offset - 1)
    if (column === undefined || (before?.line === line && before.column === column)) return undefined
    return WORD.exec(lines[line - 1]?.slice(column) ?? '')?.[0]
  }

  function memberOf(use: AnyNode, key: string): AnyNode | undefined {
    const member = parents.get(use)
    return member?.type === 'MemberExpression' && member.object === use && lastName(member) === key
      ? member
      : undefined
  }

  /** Finds a `$.get(…)` call around a use of the variable, which is how Svelte reads its state. */
  function unwrapping(uses: AnyNode[]): AnyNode | undefined {
    const calls = uses.map((use) => parents.get(use))
    return calls.find((call) => call?.type === 'CallExpression' && textOf(call.callee) === '$.get')
  }

  /** Svelte compiles a prop that has a default value into a function. */
  function isProp(declaration: AnyNode | undefined): boolean {
    const declarator = declaration && parents.get(declaration)
    const value = declarator?.type === 'VariableDeclarator' ? declarator.init : undefined
    return value?.type === 'CallExpression' && textOf(value.callee) === '$.prop'
  }

  function asImport(variable: Variable, uses: AnyNode[], { exported, module }: Import): string | undefined {
    const isOfModule =
      MODULE_VARIABLE.test(variable.name) && variable.name.replace(/\$[\da-f]+\$/g, '_').includes(module)
    if (!isOfModule) return undefined
    if (variable.name.endsWith('_default')) return exported === 'default' ? `${variable.name}()` : undefined
    if (exported === '*') return variable.name
    return uses.some((use) => memberOf(use, exported))
      ? `${variable.name}[${JSON.stringify(exported)}]`
      : undefined
  }

  function spellingBy(variable: Variable, name: string): string | undefined {
    const uses = [
      ...variable.identifiers,
      ...variable.references.map(({ identifier }) => identifier),
    ] as unknown as AnyNode[]
    const imported = imports.get(name)
    const mapped = uses.filter(({ start }) => nameAt(start) === name)
    const members = mapped.map((use) => memberOf(use, imported?.exported ?? name))
    const [declaration] = variable.identifiers as unknown as AnyNode[]
    const declaredAs = declaration && nameAt(declaration.start)
    const isItself = declaredAs === name || (variable.name === name && !(declaredAs && isMinified(variable)))
    const read = unwrapping(uses)
    if (isItself && isProp(declaration)) return `${variable.name}()`
    if (isItself) return read ? textOf(read) : variable.name
    const member = members.find(Boolean)
    if (member) return textOf(member)
    // With scope hoisting, an import directly uses the variable of the module that exports it.
    if (imported && mapped.length > 0 && !MODULE_VARIABLE.test(variable.name)) return variable.name
    return imported && asImport(variable, uses, imported)
  }

  return (name, ancestors) => {
    const innermost = ancestors.map((node) => scopes.acquire(node as never, true)).findLast(Boolean)
    const hidden = new Set<string>()
    for (let scope: Scope | null | undefined = innermost; scope; scope = scope.upper) {
      for (const variable of scope.variables) {
        const spelling = !hidden.has(variable.name) && spellingBy(variable, name)
        if (spelling) return spelling
      }
      for (const variable of scope.variables) hidden.add(variable.name)
    }
    // If the name is in scope here, a minifier has given it to another variable, so reading it must fail.
    return hidden.has(name) ? `${name}_is_not_in_this_build` : name
  }
}

function isMinified({ name }: Variable): boolean {
  return name.length <= 2
}

function parentsIn(program: Program): Map<AnyNode, AnyNode> {
  const parents = new Map<AnyNode, AnyNode>()
  const visit = (node: AnyNode): void =>
    forEachChild(node, (child) => {
      parents.set(child, node)
      visit(child)
    })
  visit(program)
  return parents
}

/** Finds imports with a regular expression, since the original may be TypeScript or a component file. */
function importsIn(text: string): Map<string, Import> {
  const imports = new Map<string, Import>()
  for (const [, clause = '', path = ''] of text.matchAll(IMPORT)) {
    const module = (path.split('/').at(-1) ?? '').replace(/\.\w+$/, '').replace(/\W/g, '_')
    const [outside = '', inside = ''] = clause.split(/[{}]/)
    for (const [list, plain] of [
      [outside, 'default'],
      [inside, undefined],
    ] as const) {
      for (const item of list.split(',')) {
        const [first = '', alias] = item.trim().split(/\s+as\s+/)
        if (first) imports.set(alias ?? first, { exported: alias ? first : (plain ?? first), module })
      }
    }
  }
  return imports
}

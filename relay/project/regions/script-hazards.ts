/** Decides from a script's syntax tree which regions are unsafe to remove. */
import type { Node, TryStatement } from '@babel/types'
import { indentOf, lineAfter } from './code.ts'
import { EMPTY_BLOCK, type Hazard, nameInUse, notForProbes, notLogging, OPEN_BRACKET } from './hazard.ts'
import { parseScript } from './parsers.ts'
import { contains, cut, type Region, type Span } from './regions.ts'
import { HARMLESS_MODULE } from './script-calls.ts'
import { createLoggingCheck } from './script-logging.ts'
import { type Binding, childrenOf, isFunction, type ScriptTree } from './script-tree.ts'

export interface Script {
  text: string
  tree: ScriptTree
  /** Names what else uses one of the script's top-level names: the page or, for an export, another file. */
  userOf(name: string, isExported: boolean): string | undefined
  /** Whether a probe elsewhere in the page uses one of the script's top-level names. */
  isUsedByPageProbe(name: string): boolean
}

const JOINS_NEIGHBOURS: Hazard = {
  kind: 'open_bracket',
  message: 'without it, the code around it would be read differently. Put a semicolon before it',
}
const HOLDS_A_LIST = /^(Program|BlockStatement|StaticBlock|TSModuleBlock|SwitchCase|JSXElement|JSXFragment)$/
const JSX_FACTORY = /^(React|h|jsx|createElement|Fragment)$/
const IS_DATA = /^(TemplateElement|StringLiteral|JSXText)$/
/** A probe above `'use strict'` makes that directive parse as a plain string, so the two forms are treated as equal. */
const SAME_AS: Record<string, string> = {
  Directive: 'ExpressionStatement',
  DirectiveLiteral: 'StringLiteral',
}

/** Describes the types of the nodes and how they nest. `replace` may return other nodes to use in a node's place. */
function outline(node: Node, replace: (node: Node) => Node[] | undefined = () => undefined): string {
  if (node.type === 'EmptyStatement' || node.type === 'JSXText') return ''
  const inner = (nodes: Node[]): string => nodes.map((child) => outline(child, replace)).join('')
  const replacement = replace(node)
  return replacement ? inner(replacement) : `${SAME_AS[node.type] ?? node.type}(${inner(childrenOf(node))})`
}

/** `regions` are the regions that are still to be removed, in order. */
export function findScriptHazards(
  { text, tree, userOf, isUsedByPageProbe }: Script,
  regions: Region[],
): Map<Region, Hazard> {
  const regionAround = (span: Span): Region | undefined => regions.find((region) => contains(region, span))
  const regionOf = (node: Node): Region | undefined => regionAround(tree.spanOf(node))
  const regionAt = (start: number): Region | undefined => regionAround({ start, end: start + 1 })
  const { findEffect, isLogger } = createLoggingCheck(tree, (node) => !!regionOf(node))
  const hazards = new Map<Region, Hazard>()
  const report = (region: Region | undefined, hazard: Hazard): void =>
    void (region && !hazards.has(region) && hazards.set(region, hazard))
  const checkLogging = (node: Node): void => {
    const effect = findEffect(node)
    if (effect) report(regionOf(node), notLogging(tree.sourceOf(effect)))
  }

  /** Whether `try {` is in one region and its end is in another, wrapping the app's code and rethrowing any error. */
  function isWrapper(node: Node): node is TryStatement {
    if (node.type !== 'TryStatement' || regionOf(node)) return false
    const { start, end } = tree.spanOf(node)
    const block = tree.spanOf(node.block)
    if (!regionAround({ start, end: block.start + 1 }) || !regionAround({ start: block.end - 1, end }))
      return false
    if (!node.handler) return true
    const { param, body } = node.handler
    const last = body.body.at(-1)
    return (
      !!param &&
      last?.type === 'ThrowStatement' &&
      tree.sourceOf(last.argument) === tree.sourceOf(param).split(':')[0]
    )
  }

  /** What looks like a probe inside a string is the app's data. */
  function checkText(span: Span): void {
    for (const region of regions.filter((one) => contains(span, one)))
      report(region, notLogging(text.slice(region.body.start, region.body.end)))
  }

  /**
   * If the markers enclose the app's own `if`, it looks like a guarded log,
   * but the `if`'s old body is still indented below.
   */
  function hasDisplacedBody(node: Node, region: Region): boolean {
    if (node.type !== 'IfStatement') return false
    const bodyHasOwnLine = node.consequent.loc?.start.line !== node.test.loc?.end.line
    return bodyHasOwnLine && indentOf(lineAfter(text, region.end)) > (node.loc?.start.column ?? 0)
  }

  function checkPlaces(node: Node): void {
    for (const child of childrenOf(node)) {
      const { start, end } = tree.spanOf(child)
      if (start >= end && child.type !== 'EmptyStatement') continue
      if (!regions.some((region) => region.start < end && start < region.end)) continue
      const region = regionOf(child)
      if (isWrapper(child)) {
        const { handler, finalizer, block } = child
        for (const one of [...(handler?.body.body.slice(0, -1) ?? []), ...(finalizer?.body ?? [])])
          checkLogging(one)
        checkPlaces(block)
      } else if (!region) {
        if (IS_DATA.test(child.type)) checkText({ start, end })
        else checkPlaces(child)
        for (const edge of [start, end - 1]) report(regionAt(edge), OPEN_BRACKET)
      } else if (hasDisplacedBody(child, region)) report(region, OPEN_BRACKET)
      else if (HOLDS_A_LIST.test(node.type)) checkLogging(child)
      else report(region, child.type.endsWith('Statement') ? EMPTY_BLOCK : OPEN_BRACKET)
    }
  }

  /** Svelte's `$cart` uses `cart`, and JSX uses `React`, without the name itself appearing in the code. */
  function isUsedUnnamed(name: string): boolean {
    const isUse = (node: Node): boolean =>
      node.type === 'Identifier'
        ? node.name === `$${name}`
        : JSX_FACTORY.test(name) && node.type.startsWith('JSXOpening')
    return tree.nodes.some((node) => isUse(node) && !regionOf(node))
  }

  /** Returns each name that a region defines, and whether a probe uses it. */
  function checkNames(): Map<Binding, boolean> {
    const defined = new Map<Binding, boolean>()
    for (const node of tree.nodes) {
      for (const binding of tree.bindingsOf(node)) {
        const region = regionOf(binding.declaration)
        if (!region) continue
        if (!regionOf(node)) report(region, nameInUse(binding.name))
        const isUse = !contains(tree.spanOf(binding.declaration), tree.spanOf(node))
        defined.set(binding, isUse || !!defined.get(binding))
      }
    }
    for (const { name, declaration, scope } of defined.keys()) {
      const region = regionOf(declaration)
      if (!region || scope !== tree.program) continue
      const user = userOf(name, /\bexport\b/.test(text.slice(region.start, region.end)))
      if (user || isUsedUnnamed(name)) report(region, nameInUse(name, user))
    }
    return defined
  }

  /** A definition that no probe uses belongs to the app, if it is a function that does not log or another file may read it. */
  function checkUnused({ name, declaration, scope }: Binding): void {
    const isParameter = scope === declaration
    if (isParameter || (scope === tree.program && isUsedByPageProbe(name))) return
    if (declaration.type === 'ImportDeclaration' && HARMLESS_MODULE.test(declaration.source.value)) return
    const value = (declaration.type === 'VariableDeclarator' && declaration.init) || declaration
    if (isFunction(value)) {
      if (!isLogger(value)) report(regionOf(declaration), notLogging(tree.sourceOf(declaration)))
    } else if (scope === tree.program) report(regionOf(declaration), notForProbes(name))
  }

  function leavesTheRest(going: Region[]): boolean {
    const goes = (span: Span): boolean => going.some((region) => contains(region, span))
    const expected = outline(tree.program, (node) => {
      if (node !== tree.program && goes(tree.spanOf(node))) return []
      const start = node.start ?? 0
      return isWrapper(node) && goes({ start, end: start + 1 }) ? node.block.body : undefined
    })
    const rest = parseScript(cut(text, going))
    return !!rest && outline(rest.program) === expected
  }

  const defined = checkNames()
  checkPlaces(tree.program)
  for (const [binding, isUsed] of defined) if (!isUsed) checkUnused(binding)
  if (hazards.size > 0 || leavesTheRest(regions)) return hazards
  const culprits = regions.filter((region) => !leavesTheRest([region]))
  return new Map((culprits.length > 0 ? culprits : regions).map((region) => [region, JOINS_NEIGHBOURS]))
}

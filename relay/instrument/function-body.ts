import { type AnyNode, boundNames, type FunctionNode, forEachChild, isFunction } from './syntax.ts'

/** Facts about a function's body, not counting the functions nested in it. */
export interface BodyFacts {
  /** The body would behave the same inside a `try` block, with the tracer's variables added. */
  canWrap: boolean
  awaits: boolean
  /** The function waits without an `await` expression, as in `for await`. */
  awaitsUnseen: boolean
  throws: boolean
}

export function factsOf({ body, params, generator }: FunctionNode): BodyFacts {
  const facts = { canWrap: !generator, awaits: false, awaitsUnseen: false, throws: false }
  const statements: AnyNode[] = body.type === 'BlockStatement' ? body.body : []
  const topLevel = new Set<AnyNode>(statements.filter(({ type }) => type === 'FunctionDeclaration'))
  const others = ['arguments', ...params.flatMap(boundNames)]
  let evaluates = false

  function visit(node: AnyNode): void {
    if (node.type === 'FunctionDeclaration' && !topLevel.has(node)) others.push(...boundNames(node.id))
    if (isFunction(node)) return
    if (node.type === 'VariableDeclaration') {
      if (node.kind === 'var') others.push(...node.declarations.flatMap(({ id }) => boundNames(id)))
      if (node.kind === 'await using') facts.awaitsUnseen = true
    } else if (node.type === 'AwaitExpression') facts.awaits = true
    else if (node.type === 'ForOfStatement' && node.await) facts.awaitsUnseen = true
    else if (node.type === 'ThrowStatement') facts.throws = true
    else if (node.type === 'WithStatement') facts.canWrap = false
    else if (node.type === 'LabeledStatement' && isFunction(node.body)) facts.canWrap = false
    else if (node.type === 'Identifier' && node.name === 'eval') evaluates = true
    forEachChild(node, visit)
  }
  visit(body)

  // Wrapping the body in `try` makes its function declarations block-scoped, and they can then no longer
  // share a name with another declaration.
  const declared = [...topLevel].flatMap((node) =>
    node.type === 'FunctionDeclaration' ? boundNames(node.id) : [],
  )
  const names = new Set(declared)
  if (names.size < declared.length || others.some((name) => names.has(name)) || (evaluates && names.size > 0))
    facts.canWrap = false
  return facts
}

/** Whether a handler may rethrow the error that it caught, or reject a promise with it. */
export function mayRethrow(node: AnyNode): boolean {
  let found = false
  function visit(child: AnyNode): void {
    if (child.type === 'ThrowStatement' || (child.type === 'Identifier' && child.name === 'reject'))
      found = true
    else if (!found) forEachChild(child, visit)
  }
  visit(node)
  return found
}

import { lastName } from './function-names.ts'
import type { Insertion } from './insertions.ts'
import type { Original } from './original.ts'
import { type AnyNode, forEachChild, isFunction, lastDirective, type Program } from './syntax.ts'

/**
 * Where a log point's call goes.
 * The call is one insertion, since a closing bracket could interleave with the tracer's brackets.
 */
export interface Place {
  /** The enclosing nodes, outermost first. The log point can use the variables in their scopes. */
  ancestors: AnyNode[]
  insertion(call: string): Insertion
}

type Insert = Place['insertion']

const HAS_STATEMENTS = /^(?:Program|BlockStatement|StaticBlock|SwitchCase)$/
const DOES_NOT_RUN =
  /^(?:BlockStatement|EmptyStatement|FunctionDeclaration|ImportDeclaration|ExportAllDeclaration)$/
/** Inside a conditional expression, these nodes would not parse, or would lose their inferred name. */
const UNFIT_FOR_CONDITIONAL = /^(?:SpreadElement|SequenceExpression|\w*FunctionExpression|ClassExpression)$/

/**
 * Prefers a place before a statement that starts on the line, then inside a function that starts there,
 * then before any expression there.
 */
export function findPlace(
  program: Program,
  code: string,
  { positionOf }: Original,
  line: number,
): Place | undefined {
  const found: (Place & { rank: number; start: number })[] = []
  const ancestors: AnyNode[] = []

  function consider(node: AnyNode, parent: AnyNode, grandparent: AnyNode | undefined): void {
    const { start } = node
    const statement = beforeStatement(node, parent, code)
    const value = isPlainValue(node, parent, grandparent) && !UNFIT_FOR_CONDITIONAL.test(node.type)
    if (statement) found.push({ rank: 0, start, ancestors: [...ancestors], insertion: statement })
    if (isFunction(node))
      found.push({ rank: 1, start, ancestors: [...ancestors, node], insertion: atStartOf(node.body) })
    const key =
      parent.type === 'ObjectExpression' && node.type === 'Property' && node.shorthand && lastName(node.key)
    if (key && key !== '__proto__')
      found.push({ rank: 2, start, ancestors: [...ancestors], insertion: beforeValue(node, `${key}:`) })
    if (value) found.push({ rank: 2, start, ancestors: [...ancestors], insertion: beforeValue(node) })
  }

  function visit(node: AnyNode): void {
    const parent = ancestors.at(-1)
    if (parent && positionOf(node.start)?.line === line) consider(node, parent, ancestors.at(-2))
    ancestors.push(node)
    forEachChild(node, visit)
    ancestors.pop()
  }
  visit(program)
  return found.sort((a, b) => a.rank - b.rank || a.start - b.start)[0]
}

/** `const total = (items) => …` runs only once, but someone who names that line wants to log each call. */
function declaresFunction(node: AnyNode | null | undefined): boolean {
  if (node?.type === 'ExportNamedDeclaration' || node?.type === 'ExportDefaultDeclaration')
    return declaresFunction(node.declaration as AnyNode)
  if (node?.type === 'VariableDeclaration') return declaresFunction(node.declarations[0]?.init)
  return !!node && isFunction(node)
}

function beforeStatement(node: AnyNode, parent: AnyNode, code: string): Insert | undefined {
  const isStatement = /(?:Statement|Declaration)$/.test(node.type) && !('directive' in node)
  if (!isStatement || DOES_NOT_RUN.test(node.type) || declaresFunction(node)) return undefined
  // The tracer wraps an `await` in a call, so the log point must be inserted before that call.
  const at = { offset: node.start, isFirst: code.startsWith('await', node.start) }
  if (HAS_STATEMENTS.test(parent.type)) return (call) => ({ ...at, text: `;${call};` })
  const isLoopBody = parent.type !== 'LabeledStatement' && 'body' in parent && parent.body === node
  return isLoopBody || parent.type === 'IfStatement'
    ? (call) => ({ ...at, text: ` if(${call},0);else ` })
    : undefined
}

function atStartOf(body: AnyNode): Insert {
  if (body.type !== 'BlockStatement') return beforeValue(body)
  return (call) => ({ offset: lastDirective(body.body)?.end ?? body.start + 1, text: `;${call};` })
}

function beforeValue({ start }: AnyNode, key = ''): Insert {
  return (call) => ({ offset: start, text: `${key}(${call},0)?0:` })
}

/** Whether the node can be replaced by a conditional expression. */
function isPlainValue(node: AnyNode, parent: AnyNode, grandparent: AnyNode | undefined): boolean {
  switch (parent.type) {
    case 'CallExpression':
    case 'NewExpression':
      return parent.callee !== node
    case 'Property':
      return grandparent?.type === 'ObjectExpression' && parent.value === node && !parent.shorthand
    case 'VariableDeclarator':
      return parent.init === node
    case 'AssignmentExpression':
      return parent.right === node
    case 'ConditionalExpression':
      return parent.test !== node
    case 'ArrowFunctionExpression':
      return parent.body === node && node.type !== 'BlockStatement'
    default:
      return parent.type === 'ArrayExpression'
  }
}

import { type AnyNode, type Program, parse } from 'acorn'
import { errorMessage, UsageError } from '../errors.ts'

const LOOP_MS = 2000
const LOOPS = new Set([
  'ForStatement',
  'ForInStatement',
  'ForOfStatement',
  'WhileStatement',
  'DoWhileStatement',
])
const FUNCTIONS = /Function(Declaration|Expression)$/

/**
 * A script cannot be stopped from outside, so each loop checks the clock. The timer resets whenever the page's event
 * loop runs, so it does not stop a loop that awaits, or a function that the expression leaves for later.
 */
const LOOP_CHECK = `var taplineSince = 0;
function taplineCheck() {
  if (!taplineSince) { taplineSince = Date.now(); setTimeout(function () { taplineSince = 0 }) }
  if (Date.now() - taplineSince > ${LOOP_MS}) throw new RangeError('Tapline stopped a loop that had held the page up for ${LOOP_MS / 1000} s')
}`

type Insertion = [at: number, text: string]

/** Builds a module whose `evaluate` returns the value of `expression`, or of its last statement. Throws on bad syntax. */
export function expressionScript(expression: string): string {
  const { source, program } = parseEither(expression)
  const insertions: Insertion[] = []
  let awaits = false

  function visit(node: AnyNode, isInFunction: boolean): void {
    awaits ||=
      !isInFunction && (node.type === 'AwaitExpression' || (node.type === 'ForOfStatement' && node.await))
    const body = LOOPS.has(node.type) && (node as { body: AnyNode }).body
    if (body) insertions.push([body.start, '{taplineCheck();'], [body.end, '}'])
    for (const child of Object.values(node).flat())
      if (typeof child?.type === 'string') visit(child, isInFunction || FUNCTIONS.test(node.type))
  }

  visit(program, false)
  const last = program.body.findLast(({ type }) => type !== 'EmptyStatement')
  if (last?.type === 'ExpressionStatement') insertions.push([last.start, ';return '])
  let body = ''
  let copied = 0
  for (const [at, text] of insertions.sort(([a], [b]) => a - b)) {
    body += source.slice(copied, at) + text
    copied = at
  }
  // Old phones lack async functions, so use one only if the expression awaits.
  const evaluate = `${awaits ? 'async ' : ''}function () {\n${body}${source.slice(copied)}\n}`
  const script = `Object.getOwnPropertyDescriptor(Document.prototype, 'currentScript').get.call(document)`
  return `(function () {\n${LOOP_CHECK}\n${script}.taplineModule = { evaluate: ${evaluate} }\n})()`
}

/** Reads `{a: 1}` as an object and not as a block, as a browser's console does. */
function parseEither(typed: string): { source: string; program: Program } {
  const parsed = (source: string) => ({
    source,
    program: parse(source, {
      ecmaVersion: 'latest',
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
      allowHashBang: false,
    }),
  })
  try {
    if (/^(\{|function\b|async function\b|class\b)/.test(typed)) return parsed(`(${typed}\n)`)
  } catch {
    // It is not an expression, so parse it as statements.
  }
  try {
    return parsed(typed)
  } catch (error) {
    throw new UsageError(
      'bad_expression',
      `This is not JavaScript: ${errorMessage(error)}.`,
      'Put the expression in quotes, so that the shell leaves it as it is.',
    )
  }
}

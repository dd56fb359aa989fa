import { parse } from 'acorn'
import { analyze } from 'eslint-scope'
import { errorMessage, UsageError } from '../errors.ts'
import { quote } from '../plain.ts'
import { type AnyNode, forEachChild, type Program } from './syntax.ts'

function parseExpression(text: string): Program {
  // Parsed inside an arrow function, as it will be when it runs, so that `await` and `yield` are refused.
  return parse(`()=>(${text})`, {
    ecmaVersion: 'latest',
    sourceType: 'module',
    ranges: true,
    checkPrivateFields: false,
  })
}
const PREFIX = '()=>('.length

export function scopesOf(program: Program): ReturnType<typeof analyze> {
  const options = { ecmaVersion: 2022, sourceType: program.sourceType, fallback: 'iteration' } as const
  return analyze(program as Parameters<typeof analyze>[0], options)
}

function* nodesIn(root: AnyNode): Generator<AnyNode> {
  const nodes = [root]
  for (const node of nodes) {
    yield node
    forEachChild(node, (child) => nodes.push(child))
  }
}

/** Throws unless a log point can evaluate the expression without changing the app's state. */
export function checkExpression(text: string): void {
  const refuse = (cause: string, hint: string): UsageError =>
    new UsageError('bad_expression', `${quote(text)} ${cause}.`, hint)
  const inJavaScript =
    'Give one JavaScript expression, with no types and no await. Quote it if it has spaces.'
  if (/[\r\n\u2028\u2029]/.test(text)) throw refuse('has a line break', 'Put it on one line.')
  let program: Program
  try {
    program = parseExpression(text)
    // Parse it inside square brackets too, so that text such as `a)+(b` cannot close the parentheses around it.
    parse(`[${text}]`, { ecmaVersion: 'latest', sourceType: 'module', checkPrivateFields: false })
  } catch (error) {
    throw refuse(`does not parse (${errorMessage(error).replace(/ \(\d+:\d+\)$/, '')})`, inJavaScript)
  }
  for (const node of nodesIn(program)) {
    const deletes = node.type === 'UnaryExpression' && node.operator === 'delete'
    if (deletes || node.type === 'AssignmentExpression' || node.type === 'UpdateExpression')
      throw refuse('would change the app', 'A log point only reads. To compare, write ===.')
  }
}

/** Returns the expression with each free variable replaced by the code that `spell` gives for its name. */
export function respell(text: string, spell: (name: string) => string): string {
  const program = parseExpression(text)
  const shorthands = new Set<number>()
  for (const node of nodesIn(program))
    if (node.type === 'Property' && node.shorthand) shorthands.add(node.start)

  const free = (scopesOf(program).globalScope?.through ?? []).map(
    ({ identifier }) => identifier as unknown as AnyNode,
  )
  let spelled = ''
  let copied = 0
  for (const { start, end } of free.sort((a, b) => a.start - b.start)) {
    const name = text.slice(start - PREFIX, end - PREFIX)
    spelled += `${text.slice(copied, start - PREFIX)}${shorthands.has(start) ? `${name}:` : ''}${spell(name)}`
    copied = end - PREFIX
  }
  return spelled + text.slice(copied)
}

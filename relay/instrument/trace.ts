/**
 * Adds the calls to the tracer. Without any change to its line numbers, a function becomes:
 *
 *   function f(a) { var C = tracer(key, 7), R = C; C.wants && C.args({ a });
 *     try { return R = (0, value) } finally { C && C.out(R) && C.args({ a }) } }
 *
 * This adds no wrapper function and no promise. A synchronous error is never caught and rethrown, which would change
 * the line that `window.onerror` reports. Each function is self-contained, so its source text still runs elsewhere.
 */
import { TRACER } from '../../probes/core/calls-wire.ts'
import { factsOf, mayRethrow } from './function-body.ts'
import { lastName, nameOf } from './function-names.ts'
import { type Insertion, inOrder } from './insertions.ts'
import {
  type AnyNode,
  boundNames,
  type FunctionNode,
  forEachChild,
  isFunction,
  lastDirective,
  type NodeOf,
  type Program,
} from './syntax.ts'

/** A location that is reported to the tracer by its index. Offsets refer to the script before tracing. */
export interface Site {
  type: 'function' | 'catch' | 'await'
  /** The function's name. For a site that is not a function, the name of the enclosing function. */
  name: string
  start: number
  end: number
  /** The function's calls are counted but not described, as for a generator. */
  isCountedOnly?: boolean
  /** The `catch` may rethrow the error. */
  mayRethrow?: boolean
}

export interface TraceOptions {
  /** Identifies this script to the tracer. It may contain only letters, digits and `_`. */
  key: string
  /** Whether a function, or a top-level `catch`, is the app's own code. By default, all are. */
  isOwn?(node: AnyNode): boolean
}

/** The function whose body is being walked. */
interface Enclosing {
  name: string
  isOwn?: boolean
  /** The tracer's variables, named below, are declared in this function. */
  isWrapped?: boolean
  isAsync?: boolean
  followsAwaits?: boolean
}

const CALL = '_tlCall'
/** This variable holds `CALL` until the function returns. If it still does in `finally`, the function threw. */
const RESULT = '_tlResult'
const AWAITER = '_tlAwaiter'
const THROWN = '_tlThrown'
const SAVED = '_tlSaved'
const IF_TRACER = `typeof ${TRACER}=="function"&&`
const MAX_PARAMETERS = 12
/**
 * The console methods that need only their call site.
 * `console.error` is left out, since its event also lists its callers.
 */
const PLAIN_LOGS = /^console\.(log|info|warn|debug|dir|table)$/

/** A script that contains one of these names has already been instrumented by another proxy. */
export const OWN_NAMES = new RegExp(`${TRACER}|\\b(?:${[CALL, RESULT, AWAITER, THROWN, SAVED].join('|')})\\b`)

export function planTrace(
  program: Program,
  code: string,
  { key, isOwn = () => true }: TraceOptions,
): { insertions: Insertion[]; sites: Site[] } {
  const insertions: Insertion[] = []
  const sites: Site[] = []
  const ancestors: AnyNode[] = []
  const insert = (offset: number, text: string): void => void insertions.push({ offset, text })
  const addSite = (type: Site['type'], name: string, { start, end }: AnyNode, more?: Partial<Site>): number =>
    sites.push({ type, name, start, end, ...more }) - 1
  /** Adds a semicolon, since the inserted text may stop a line break from ending the statement. */
  const endStatement = ({ end }: AnyNode): void => void (code[end - 1] !== ';' && insert(end, ';'))

  function visitChildren(node: AnyNode, within: Enclosing): void {
    ancestors.push(node)
    forEachChild(node, (child) => visit(child, within))
    ancestors.pop()
  }

  function visit(node: AnyNode, within: Enclosing): void {
    if (isFunction(node)) visitFunction(node)
    // Inside `with`, each of the tracer's variables would be looked up on the statement's object.
    else if (node.type === 'WithStatement') return
    else if (node.type === 'CatchClause' && (within.isOwn ?? isOwn(node))) visitCatch(node, within)
    else if (node.type === 'StaticBlock') visitChildren(node, { name: within.name, isOwn: within.isOwn })
    else if (node.type === 'CallExpression' && within.isOwn) visitCall(node, within)
    else if (!within.isWrapped) visitChildren(node, within)
    else if (node.type === 'ReturnStatement') visitReturn(node, within)
    else if (node.type === 'ThrowStatement' && !within.isAsync) visitThrow(node, within)
    else if (node.type === 'AwaitExpression' && within.followsAwaits) visitAwait(node, within)
    else if (node.type === 'TryStatement' && node.finalizer) visitFinally(node, node.finalizer, within)
    else visitChildren(node, within)
  }

  function visitFunction(node: FunctionNode): void {
    const { body } = node
    const directive = body.type === 'BlockStatement' ? lastDirective(body.body) : undefined
    if (directive && code.slice(body.start, directive.end).includes('use asm')) return
    const name = nameOf(node, ancestors)
    if (isOwn(node)) visitOwnFunction(node, name, directive)
    else visitChildren(node, { name, isOwn: false })
  }

  function visitOwnFunction(node: FunctionNode, name: string, directive: AnyNode | undefined): void {
    const { body } = node
    const facts = factsOf(node)
    const site = addSite('function', name, node, facts.canWrap ? undefined : { isCountedOnly: true })
    const id = `"${key}",${site}`
    const start = directive?.end ?? body.start + (body.type === 'BlockStatement' ? 1 : 0)
    if (!facts.canWrap) {
      // Only a block body can fail `canWrap`, so a statement can be inserted here.
      insert(start, `;${IF_TRACER}${TRACER}.ran(${id});`)
      visitChildren(node, { name, isOwn: true })
      return
    }

    const followsAwaits = facts.awaits && !facts.awaitsUnseen
    const describe = `${CALL}.args({${parameterNames(node)}},${quoted(name)})`
    const variables = [
      `${CALL}=${IF_TRACER}${TRACER}(${id}${node.async ? ',1' : ''})`,
      `${RESULT}=${CALL}`,
      followsAwaits && `${AWAITER}=${CALL}||{wait:v=>v,go:v=>v}`,
      facts.throws && !node.async && THROWN,
    ]
    const opening = [
      `var ${variables.filter(Boolean).join()};${CALL}.wants&&${describe};`,
      // The tracer cannot see this function suspend, so leave it now. Otherwise unrelated calls that run
      // while it waits would be taken for its children.
      facts.awaitsUnseen ? `${CALL}&&${CALL}.leave();` : '',
      isRejectionHandler(node) ? catchInHandler(node, name) : '',
      'try{',
    ].join('')
    // An async function's error becomes a rejection, so rethrowing it cannot change the line that `window.onerror` reports.
    const onThrow = node.async ? `catch(${THROWN}){${CALL}&&${CALL}.throwing(${THROWN});throw ${THROWN}}` : ''
    const closing = `}${onThrow}finally{${CALL}&&${CALL}.out(${RESULT})&&${describe}}`

    const isBlock = body.type === 'BlockStatement'
    insert(start, isBlock ? `;${opening}` : `{${opening}return ${RESULT}=(0,`)
    visitChildren(node, { name, isOwn: true, isWrapped: true, isAsync: node.async, followsAwaits })
    if (isBlock) insert(body.end - 1, `;${RESULT}=void 0${closing}`)
    else insert(body.end, `)${closing}}`)
  }

  /** Whether the function is written inline as `.catch(here)` or `.then(x, here)`. */
  function isRejectionHandler(node: FunctionNode): boolean {
    const call = ancestors.at(-1)
    if (call?.type !== 'CallExpression' || call.callee.type !== 'MemberExpression') return false
    const method = lastName(call.callee)
    return (
      (method === 'catch' && call.arguments[0] === node) || (method === 'then' && call.arguments[1] === node)
    )
  }

  function catchInHandler(node: FunctionNode, name: string): string {
    const [first] = node.params
    let error = first?.type === 'Identifier' ? inAscii(first.name) : undefined
    if (!first && node.type === 'FunctionExpression') error = 'arguments[0]'
    const noParameters = !first && /^(?:async\s*)?\(/.exec(code.slice(node.start, node.start + 20))
    if (!error && noParameters) {
      // Use a rest parameter, which leaves the function's `length` at 0. A function with a directive may not have one.
      if (node.body.type === 'BlockStatement' && lastDirective(node.body.body)) return ''
      insert(node.start + noParameters[0].length, `...${SAVED}`)
      error = `${SAVED}[0]`
    }
    if (!error) return ''
    const site = addSite('catch', name, node, { mayRethrow: mayRethrow(node.body) })
    return `${CALL}&&${TRACER}.caught("${key}",${site},${error});`
  }

  function visitCatch(node: NodeOf<'CatchClause'>, within: Enclosing): void {
    const { param, body } = node
    const site = addSite('catch', within.name, node, { mayRethrow: mayRethrow(body) })
    if (!param) insert(body.start, `(${SAVED})`)
    const [error = param ? 'void 0' : SAVED] = param?.type === 'Identifier' ? [inAscii(param.name)] : []
    const call = within.isWrapped ? `,${CALL}` : ''
    insert(body.start + 1, `${IF_TRACER}${TRACER}.caught("${key}",${site},${error}${call});`)
    visitChildren(node, within)
  }

  /** Tells the probe a console call's location just before the call is made. The app still makes the call itself. */
  function visitCall(node: NodeOf<'CallExpression'>, within: Enclosing): void {
    const { callee } = node
    const [, method] =
      (callee.type === 'MemberExpression' && PLAIN_LOGS.exec(code.slice(callee.start, callee.end))) || []
    const last = node.arguments.at(-1)
    if (!method || !last || last.type === 'SpreadElement') return void visitChildren(node, within)
    const announce = `${IF_TRACER}${TRACER}.logs||((s,c,m,v)=>v)`
    insert(last.start, `(${announce})("${key}:${node.start}",console,"${method}",`)
    visitChildren(node, within)
    insert(last.end, ')')
  }

  function visitReturn(node: NodeOf<'ReturnStatement'>, within: Enclosing): void {
    const { argument } = node
    if (argument) {
      // Without the comma, an anonymous function would take the variable's name.
      insert(argument.start, ` ${RESULT}=(0,`)
      visitChildren(node, within)
      insert(argument.end, ')')
    } else insert(node.start + 'return'.length, ` ${RESULT}=void 0`)
    endStatement(node)
  }

  function visitThrow(node: NodeOf<'ThrowStatement'>, within: Enclosing): void {
    insert(node.argument.start, ` ${THROWN}=(0,`)
    visitChildren(node, within)
    insert(node.argument.end, `),${CALL}&&${CALL}.throwing(${THROWN}),${THROWN}`)
    endStatement(node)
  }

  function visitAwait(node: NodeOf<'AwaitExpression'>, within: Enclosing): void {
    const site = addSite('await', within.name, node)
    insert(node.start, `${AWAITER}.go(`)
    insert(node.argument.start, ` ${AWAITER}.wait(`)
    visitChildren(node, within)
    // After `x++`, a line break ends the statement whatever follows. After the inserted parenthesis it may not.
    const endedStatement = /^(?:\+\+|--)\s*[\r\n]\s*[[(`]/.test(code.slice(node.end - 2, node.end + 200))
    insert(node.end, `,${site}))${endedStatement ? ';' : ''}`)
  }

  /** A `finally` block that throws cancels a `return`, so the result is unset while the block runs. */
  function visitFinally(node: NodeOf<'TryStatement'>, finalizer: AnyNode, within: Enclosing): void {
    insert(finalizer.start + 1, `const ${SAVED}=${RESULT};${RESULT}=${CALL};`)
    visitChildren(node, within)
    insert(finalizer.end - 1, `;${RESULT}=${SAVED}`)
  }

  const [first] = program.body
  const start = lastDirective(program.body)?.end ?? first?.start
  if (start !== undefined) insert(start, `;${IF_TRACER}${TRACER}.loaded("${key}");`)
  visitChildren(program, { name: '(top level)' })
  return { insertions: inOrder(insertions), sites }
}

function parameterNames({ params }: FunctionNode): string {
  return [...new Set(params.flatMap(boundNames))].slice(0, MAX_PARAMETERS).map(inAscii).join()
}

/** Escapes non-ASCII characters, since the script may be in any ASCII-compatible encoding. */
function inAscii(text: string): string {
  return text.replace(/[^ -~]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)
}

/** The name is used only to decide whether a result is a secret, so unusual characters can be dropped. */
function quoted(name: string): string {
  return `"${name.replace(/^.*\.|\W/g, '')}"`
}

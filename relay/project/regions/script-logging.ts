/** Tells a script's logging from code that does anything else. */
import type { CallExpression, Node, OptionalCallExpression } from '@babel/types'
import { PROBE_DESTINATION } from './hazard.ts'
import * as known from './script-calls.ts'
import { childrenOf, isFunction, nodesIn, type ScriptTree } from './script-tree.ts'

type Call = CallExpression | OptionalCallExpression

/** These nodes have no effect by themselves, so only their children matter. */
const INERT = new RegExp(
  [
    'Literal$|Pattern$|^TS(?!Enum|Module|ImportEquals|ExportAssignment)|Annotation$|^Directive$|^Import$',
    '^(Identifier|PrivateName|MetaProperty|TemplateElement|(Spread|Rest)Element|Object(Property|Method))$',
    '^(This|Array|Object|Member|OptionalMember|Binary|Logical|Conditional|Sequence|JSXEmpty)Expression$',
    '^(Block|Empty|If|Try|Debugger|For)Statement$|^CatchClause$|^Variable|Function|^Import.*Specifier$',
  ].join('|'),
)
/** A global that probes keep their own counts in. */
const PROBE_GLOBAL = /^(window|globalThis|self|global)\._+(tl|tapline|dbg|debug|probe|agent)\w*$/i
/** A global with such a name belongs to the probes only if they do nothing but increment it and log it. */
const COUNTER_GLOBAL = /^(window|globalThis|self|global)\.__[a-z][a-zA-Z\d]*$/
/** `++n`, `n++`, `n += 1`, `n ??= 0` or `n = (n ?? 0) + 1`, without the spaces. */
const COUNTS = /^\+\+|\+\+$|^[\w.]+(\+|\?\?|\|\|)?=([01]|\([\w.]+(\?\?|\|\|)0\)\+1)$/

const isCall = (node: Node): node is Call => /^(Optional)?CallExpression$/.test(node.type)
const receiverOf = (node: Node): Node | undefined => ('object' in node ? unwrapped(node.object) : undefined)

function unwrapped(node: Node): Node {
  return /^TS\w+(Expression|Assertion)$/.test(node.type) && 'expression' in node
    ? unwrapped(node.expression as Node)
    : node
}

/** `a?.b.c` gives `a.b.c`. A part that has no name is `?`. */
function dottedName(wrapped: Node): string {
  const node = unwrapped(wrapped)
  if (node.type === 'Identifier') return node.name
  if (node.type === 'ThisExpression') return 'this'
  if (!('object' in node && 'property' in node) || ('computed' in node && node.computed)) return '?'
  return `${dottedName(node.object)}.${dottedName(node.property)}`
}
const calledName = (callee: Node): string => dottedName(callee).replace(/^(window|globalThis|self)\./, '')
const methodName = (callee: Node): string => dottedName(callee).replace(/.*\./, '')
const isNewObject = (node: Node): boolean => /^(Array|Object|New)Expression$/.test(node.type)

/** `isInProbe` says whether a node would be removed along with the probes. */
export function createLoggingCheck(tree: ScriptTree, isInProbe: (node: Node) => boolean) {
  /** Returns a name's declaration, if only probes declare that name. */
  function ownDeclaration(node: Node | undefined): Node | undefined {
    const bindings = node ? tree.bindingsOf(node) : []
    return bindings.every(({ declaration }) => isInProbe(declaration)) ? bindings[0]?.declaration : undefined
  }

  const writes = tree.nodes.flatMap((node) => {
    if (node.type === 'UpdateExpression') return { node, target: node.argument, value: node }
    return node.type === 'AssignmentExpression' ? { node, target: node.left, value: node.right } : []
  })
  const reassigned = new Set(writes.flatMap(({ target }) => tree.bindingsOf(unwrapped(target))))
  const writesTo = (name: string) => writes.filter(({ target }) => calledName(target) === name)

  /** Returns a name's declaration, unless the name is declared twice or is ever reassigned. */
  function fixedDeclaration(node: Node | undefined): Node | undefined {
    const [binding, another] = node ? tree.bindingsOf(node) : []
    return binding && !another && !reassigned.has(binding) ? binding.declaration : undefined
  }

  function isOwnGlobal(node: Node): boolean {
    const name = dottedName(node)
    if (!PROBE_GLOBAL.test(name) && !COUNTER_GLOBAL.test(name)) return false
    const key = methodName(node)
    const isMention = (part: Node): boolean => part.type === 'Identifier' && part.name === key
    if (!tree.nodes.filter(isMention).every(isInProbe)) return false
    if (PROBE_GLOBAL.test(name)) return true
    const isLogged = tree.nodes.some((call) => isLogCall(call) && nodesIn(call).some(isMention))
    return (
      isLogged &&
      writesTo(calledName(node)).every((write) => COUNTS.test(tree.sourceOf(write.node).replace(/\s/g, '')))
    )
  }

  function ownValue(node: Node | undefined): Node | undefined {
    const declaration = ownDeclaration(node) && fixedDeclaration(node)
    if (declaration?.type === 'VariableDeclarator')
      return declaration.id.type === 'Identifier' ? (declaration.init ?? undefined) : undefined
    const isItsName =
      declaration?.type === 'FunctionDeclaration' && declaration.id?.name === dottedName(node as Node)
    return isItsName ? declaration : undefined
  }

  /** An object that the app cannot reach, as opposed to a probe's alias for one of the app's objects. */
  function isOwnObject(node: Node | undefined): boolean {
    const value = ownValue(node) ?? node
    if (!value) return false
    if (isCall(value)) return known.COPYING_METHODS.test(methodName(value.callee))
    if (!isOwnGlobal(value)) return isNewObject(value)
    const name = calledName(value)
    const staysOwn = (assigned: Node): boolean =>
      assigned.type === 'LogicalExpression'
        ? staysOwn(assigned.left) && staysOwn(assigned.right)
        : isNewObject(assigned) || calledName(assigned) === name
    return writesTo(name).every((write) => staysOwn(write.value))
  }

  const isOwnFunction = (node: Node): boolean => isFunction(ownValue(node) ?? node)
  const isOwnTarget = (node: Node): boolean =>
    !!ownDeclaration(node) || isOwnObject(receiverOf(node)) || isOwnGlobal(node)
  const isSafeCallback = (node: Node | undefined): boolean =>
    !node || isOwnFunction(node) || known.READS.test(calledName(node)) || known.LOGS.test(calledName(node))

  function isProbeDestination(node: Node): boolean {
    const values = nodesIn(node).flatMap((part) => ownValue(part) ?? [])
    return [node, ...values].some((value) => PROBE_DESTINATION.test(tree.sourceOf(value)))
  }

  function isLogCall(node: Node): boolean {
    if (!isCall(node)) return false
    const name = calledName(node.callee)
    const [first] = node.arguments
    const isTagged = !!first && /^["'`]\[tapline\] /.test(tree.sourceOf(first))
    if (known.LOGS.test(name) || (isTagged && known.LOGS_IF_TAGGED.test(name))) return true
    if (known.SENDS.test(name)) return !!first && isProbeDestination(first)
    const imported = ownDeclaration(receiverOf(node.callee) ?? node.callee)
    return (
      imported?.type === 'ImportDeclaration' &&
      /\b(tapline|debug|probes?|log|logger)\b/.test(imported.source.value)
    )
  }

  const logs = (node: Node): boolean =>
    nodesIn(node).some((part) => isLogCall(part) || (isCall(part) && !!ownValue(part.callee)))

  function isHarmlessImport({ callee, arguments: [module] }: Call): boolean {
    const isImport = callee.type === 'Import' || dottedName(callee) === 'require'
    return isImport && module?.type === 'StringLiteral' && known.HARMLESS_MODULE.test(module.value)
  }

  const logsLater = (node: Node): boolean => isOwnFunction(node) && logs(ownValue(node) ?? node)

  function isLoggingObserver(node: Node | undefined): boolean {
    const value = ownValue(node) ?? node
    if (value?.type !== 'NewExpression') return false
    return known.OBSERVERS.test(calledName(value.callee)) && value.arguments.some(logsLater)
  }

  /**
   * `response.clone().text()` leaves the body for the app. Awaiting it only delays the app, until the probe is removed.
   */
  function readsClonedBody(node: Node): boolean {
    if (!isCall(node) || !known.BODY_METHODS.test(methodName(node.callee))) return false
    const receiver = receiverOf(node.callee)
    const copy = ownValue(receiver) ?? receiver
    return !!copy && isCall(copy) && methodName(copy.callee) === 'clone'
  }

  /** A call that is made for its side effect, where that effect is logging or a probe's own bookkeeping. */
  function isProbeAction(call: Node): boolean {
    if (!isCall(call)) return false
    if (isLogCall(call) || isOwnFunction(call.callee) || isHarmlessImport(call)) return true
    const method = methodName(call.callee)
    const receiver = receiverOf(call.callee)
    // Catching the app's own promise, or listening for its errors,
    // could stop the app from failing, so neither is logging.
    if (known.PROMISE_METHODS.test(method))
      return (
        !!receiver &&
        (isProbeAction(receiver) || readsClonedBody(receiver)) &&
        call.arguments.every(isSafeCallback)
      )
    if (
      /^on(ce)?$/.test(method) &&
      /error|uncaught|unhandled|SIG/.test(tree.sourceOf(call.arguments[0] ?? call))
    )
      return false
    if (known.CHANGING_METHODS.test(method)) return isOwnObject(receiver)
    if (method === 'forEach') return isSafeCallback(call.arguments[0])
    if (known.OBSERVER_METHODS.test(method)) return isLoggingObserver(receiver)
    if (calledName(call.callee) === 'Object.assign') return isOwnObject(call.arguments[0])
    return known.SCHEDULES.test(method) && call.arguments.some(logsLater)
  }

  function isLookup(node: Node): boolean {
    const declaration = fixedDeclaration(node)
    const value = (declaration?.type === 'VariableDeclarator' && declaration.init) || node
    if (value.type === 'NewExpression') return known.LOOKUP_CLASSES.test(calledName(value.callee))
    return known.LOOKUP_NAMES.test(dottedName(node))
  }

  /**
   * Whether this is a string's `replace`.
   * Those of routers, `location` and `classList` take no regex and no empty string.
   */
  function replacesText(pattern: Node | undefined, replacement: Node | undefined): boolean {
    if (!pattern || !replacement) return false
    const isText = replacement.type === 'StringLiteral'
    if (pattern.type === 'RegExpLiteral') return isText || isSafeCallback(replacement)
    return isText && !replacement.value
  }

  function onlyReads({ callee, arguments: [first, second] }: Call): boolean {
    const name = calledName(callee)
    const method = methodName(callee)
    if (known.READS.test(name)) return name !== 'Array.from' || isSafeCallback(second)
    const receiver = receiverOf(callee)
    if (!receiver) return false
    if (/^get(All)?$/.test(method)) return !second && isLookup(receiver)
    if (/^replace(All)?$/.test(method)) return replacesText(first, second)
    // An array is joined with punctuation, which tells this call from `socket.join(room)`.
    if (method === 'join') return !first || (first.type === 'StringLiteral' && !/\w/.test(first.value))
    if (method === 'clone') return !first
    return known.VISITING_METHODS.test(method) ? isSafeCallback(first) : known.READING_METHODS.test(method)
  }

  /**
   * A statement that only reads a value is not a probe.
   * It must be there for a hidden effect, as with `box.offsetHeight`.
   */
  function isProbeStatement(node: Node): boolean {
    if (node.type === 'LogicalExpression') return isProbeStatement(node.right)
    if (node.type === 'SequenceExpression') return node.expressions.some(isProbeStatement)
    if (node.type === 'ConditionalExpression') return [node.consequent, node.alternate].some(isProbeStatement)
    if (node.type === 'UnaryExpression' || node.type === 'AwaitExpression')
      return isProbeStatement(node.argument)
    return /^(Assignment|Update)Expression$/.test(node.type) || isProbeAction(node)
  }

  /** Whether an expression in markup renders nothing, like `{console.log(a)}`. */
  function showsNothing(node: Node): boolean {
    if (node.type === 'LogicalExpression')
      return node.operator === '&&' ? showsNothing(node.right) : [node.left, node.right].every(showsNothing)
    if (node.type === 'SequenceExpression') return showsNothing(node.expressions.at(-1) as Node)
    if (node.type === 'UnaryExpression') return node.operator === 'void'
    if (!isCall(node)) return /^(null|undefined|false|''|"")$/.test(tree.sourceOf(node))
    const callee = ownValue(node.callee) ?? node.callee
    return isFunction(callee) ? returnsNothing(callee) : isProbeAction(node)
  }

  function returnsNothing(callee: Node & { body: Node }): boolean {
    if (callee.body.type !== 'BlockStatement') return showsNothing(callee.body)
    return nodesIn(callee).every(
      (node) => node.type !== 'ReturnStatement' || !node.argument || showsNothing(node.argument),
    )
  }

  function staysInProbe(node: Node, isTarget: (node: Node) => boolean): boolean {
    const parent = tree.parentOf(node)
    return !!parent && isInProbe(parent) && (isTarget(parent) || staysInProbe(parent, isTarget))
  }

  function isHarmless(node: Node): boolean {
    switch (node.type) {
      case 'CallExpression':
      case 'OptionalCallExpression':
        return isProbeAction(node) || onlyReads(node) || readsClonedBody(node)
      case 'NewExpression':
        return known.CONSTRUCTS.test(calledName(node.callee)) || isLoggingObserver(node)
      case 'ExpressionStatement':
        return isProbeStatement(node.expression)
      case 'JSXExpressionContainer':
        return node.expression.type === 'JSXEmptyExpression' || showsNothing(node.expression)
      case 'AssignmentExpression':
        return isOwnTarget(node.left)
      case 'UpdateExpression':
        return isOwnTarget(node.argument)
      case 'UnaryExpression':
        return node.operator !== 'delete'
      case 'AwaitExpression':
        return isProbeAction(node.argument) || readsClonedBody(node.argument)
      case 'ForInStatement':
      case 'ForOfStatement':
        return node.left.type === 'VariableDeclaration' && !('await' in node && node.await) && logs(node)
      case 'ReturnStatement':
        return staysInProbe(node, isFunction)
      case 'BreakStatement':
      case 'ContinueStatement':
        return !node.label && staysInProbe(node, ({ type }) => type.startsWith('For'))
      case 'LabeledStatement':
        return node.label.name === '$'
      case 'ImportDeclaration':
        return node.specifiers.length > 0 || known.HARMLESS_MODULE.test(node.source.value)
      case 'ExportNamedDeclaration':
        return !!node.declaration && logs(node)
      default:
        return INERT.test(node.type)
    }
  }

  /** The first part of a node that may do more than log. */
  function findEffect(node: Node): Node | undefined {
    if (!isHarmless(node)) return node
    return childrenOf(node).map(findEffect).find(Boolean)
  }

  return {
    findEffect,
    /** Whether a function exists to log, and not to return a result. */
    isLogger: (node: Node): boolean => isFunction(node) && logs(node) && returnsNothing(node),
  }
}

import type { AnyNode, FunctionNode } from './syntax.ts'

/** Returns the name that a developer would use for a function. `ancestors` ends with the function's parent node. */
export function nameOf(node: FunctionNode, ancestors: AnyNode[]): string {
  const [parent, grandparent, ...outer] = ancestors
    .slice(-10)
    .filter(({ type }) => type !== 'ParenthesizedExpression')
    .reverse()
  if (node.id) return node.id.name
  switch (parent?.type) {
    case 'MethodDefinition':
    case 'PropertyDefinition':
      return [holderName(outer[0]) ?? holderName(outer[1]), keyName(parent)].filter(Boolean).join('.')
    case 'CallExpression':
    case 'NewExpression':
      return callbackName(parent.callee, [grandparent, ...outer])
    case 'AssignmentExpression':
      // Look past the `_c = ` that React Refresh adds, as in `memo(_c = () => {})`.
      if (!REFRESH.test(holderName(parent) ?? '') || grandparent?.type !== 'CallExpression')
        return holderName(parent) ?? '(anonymous)'
      return callbackName(grandparent.callee, outer)
    case 'ExportDefaultDeclaration':
      return 'default'
    default:
      return holderName(parent) ?? '(anonymous)'
  }
}

/**
 * A function passed to a wrapper such as `useCallback` or `debounce` is named after the variable that holds the result.
 */
const WRAPPER =
  /^(?:use[A-Z]\w*|memo|forwardRef|computed|debounce|throttle|define\w+|create\w+|action|observer|derived)$/

/** React Refresh passes a component through `_s(…)`, and keeps it in `_c`. */
const REFRESH = /^_[sc]\d*$/

/** `outer` lists the call's ancestors, innermost first. */
function callbackName(callee: AnyNode, outer: (AnyNode | undefined)[]): string {
  const called = lastName(callee)
  if (!called) return '(anonymous)'
  const isWrapped = WRAPPER.test(called) || REFRESH.test(called)
  const holder = outer.find(
    (node) => node?.type !== 'CallExpression' && !REFRESH.test(holderName(node) ?? ''),
  )
  return (isWrapped && holderName(holder)) || `${called.replace(/^_(?=[a-z]{3})/, '')} callback`
}

function holderName(node: AnyNode | undefined): string | undefined {
  switch (node?.type) {
    case 'VariableDeclarator':
    case 'ClassDeclaration':
    case 'ClassExpression':
      return node.id ? lastName(node.id) : undefined
    case 'AssignmentExpression':
    case 'AssignmentPattern':
      return lastName(node.left)
    case 'Property':
      return keyName(node)
    default:
      return undefined
  }
}

function keyName({ key, computed }: { key: AnyNode; computed: boolean }): string | undefined {
  return computed && key.type !== 'Literal' ? undefined : lastName(key)
}

/** Returns `c` for `a.b.c`, also when a bundler has rewritten it as `(0, a["c"])`. */
export function lastName(node: AnyNode): string | undefined {
  switch (node.type) {
    case 'Identifier':
      return node.name
    case 'PrivateIdentifier':
      return `#${node.name}`
    case 'Literal':
      return String(node.value)
    case 'MemberExpression':
      return keyName({ key: node.property, computed: node.computed })
    case 'ParenthesizedExpression':
    case 'ChainExpression':
      return lastName(node.expression)
    case 'SequenceExpression':
      return lastName(node.expressions.at(-1) as AnyNode)
    default:
      return undefined
  }
}

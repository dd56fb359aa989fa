// Rewrites a script that runs in a page, so that it uses the browser's globals as they were when the probe loaded.
import { parse } from 'acorn'
import * as esbuild from 'esbuild'
import { analyze } from 'eslint-scope'

/** @typedef {{start: number, end: number, path: string, isCalled: boolean}} Use */

/** No page can replace or shadow these. */
const FIXED = /^(window|document|location|top|undefined|NaN|Infinity|arguments)$/
/** The arguments that the relay gives a script, and what Tapline itself puts on the window. */
const OWN = /tapline/i
const SAVED = 'taplineGlobals'

/**
 * Each use of a global (`URL`, `window.screen`), of a static method (`JSON.parse`) or of a member of `document`.
 * @param {string} code
 * @returns {Use[]}
 */
export function findGlobals(code) {
  const sourceType = /\bexport ?\{/.test(code) ? 'module' : 'script'
  const program = /** @type {any} */ (parse(code, { ecmaVersion: 'latest', ranges: true, sourceType }))
  const parents = parentsIn(program)
  const unresolved = analyze(program, { ecmaVersion: 2022, sourceType }).globalScope?.through ?? []
  const declared = new Set(
    program.body.flatMap((/** @type {any} */ node) => node.declarations ?? []).map(nameDeclaredBy),
  )

  /** @type {(node: any, path: string) => Use[]} */
  function use(node, path) {
    const { type, left, operator, callee } = parents.get(node)
    const isWritten = (type === 'AssignmentExpression' && left === node) || operator === 'delete'
    if (isWritten || FIXED.test(path) || OWN.test(path)) return []
    return [
      { start: node.start, end: node.end, path, isCalled: type === 'CallExpression' && callee === node },
    ]
  }

  return unresolved.flatMap(({ identifier }) => {
    const { name } = identifier
    if (declared.has(name)) return []
    const member = parents.get(identifier)
    const key = member.object === identifier && !member.computed && member.property.name
    if (key && name === 'window') return use(member, key)
    const isStaticCall = /^[A-Z]/.test(name) && parents.get(member)?.callee === member
    const isOfDocument = name === 'document' && key !== 'location'
    return key && (isStaticCall || isOfDocument) ? use(member, `${name}.${key}`) : use(identifier, name)
  })
}

/** @param {any} declarator */
const nameDeclaredBy = (declarator) => declarator.id.name

/** @type {(node: any, parents?: Map<any, any>) => Map<any, any>} */
function parentsIn(node, parents = new Map()) {
  for (const child of Object.values(node).flat()) {
    if (typeof child?.type !== 'string') continue
    parents.set(child, node)
    parentsIn(child, parents)
  }
  return parents
}

/** The source of `saveGlobals`, as an expression. */
function saverSource() {
  const { outputFiles } = esbuild.buildSync({
    entryPoints: ['probes/web/saved-globals.ts'],
    target: 'es2015',
    format: 'esm',
    write: false,
  })
  return `(${outputFiles[0]?.text.replace(/export \{[^}]*\};\s*$/, '')})`
}

/**
 * @param {string} code A bundle.
 * @param {object} options
 * @param {'alone' | 'probe' | 'module'} options.role A probe also saves what its modules will need.
 * @param {string[]} [options.modulePaths] What the modules use.
 * @param {'iife' | 'esm'} [options.format]
 * @param {string} [options.globalName] The one variable that the bundle declares.
 */
export function bindGlobals(code, { role, modulePaths = [], format = 'iife', globalName }) {
  const uses = findGlobals(code).sort((a, b) => a.start - b.start)
  const paths = [...new Set([...uses.map(({ path }) => path), ...modulePaths])].sort()
  let body = ''
  let copied = 0
  for (const { start, end, path, isCalled } of uses) {
    const saved = `${SAVED}[${JSON.stringify(path)}]`
    // `setTimeout` throws if it is called as a method of anything but the window, so call it with no receiver.
    body += code.slice(copied, start) + (isCalled && !path.includes('.') ? `(0,${saved})` : ` ${saved}`)
    copied = end
  }
  const saving = `const ${SAVED}=${saverSource()}(${JSON.stringify(paths.join(' '))},"${role}");`
  const bound = `"use strict";${saving}${body}${code.slice(copied)}`
  /** @type {import('esbuild').TransformOptions} */
  const options = {
    minify: true,
    target: 'es2015',
    charset: 'utf8',
    // The code has been lowered already. Otherwise `yield*` would gain a helper here, whose globals nothing binds.
    supported: { 'async-generator': true },
  }
  if (format === 'esm') return esbuild.transformSync(bound, { ...options, format }).code
  const script = globalName
    ? `var ${globalName}=(()=>{${bound};return ${globalName}})()`
    : `(()=>{${bound}})()`
  return esbuild.transformSync(script, options).code
}

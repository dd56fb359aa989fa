/** Tells the app's own code from libraries, and from what a bundler adds. */
import type { AnyNode } from './syntax.ts'

const VENDOR_FOLDER = /(?:^|\/)(?:vendors?|third[-_]?party|bower_components|jspm_packages|web_modules)\//i
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|vue|svelte|astro|html?|coffee|mdx)$/
const OPENING_COMMENTS = /^(?:\s*(?:\/\*[\s\S]*?\*\/|\/\/.*))+/
const LEGAL_NOTE = /\/\*!|@license|@preserve|licen[sc]e|copyright|\(c\)|©/i
const RELEASE = /\bv\d+\.\d+|\b\d+\.\d+\.\d+\b/
const BANNER_CHARACTERS = 1500

const BUNDLER_PARAMETER = /^__(?:webpack_|unused_webpack_|turbopack_)/
/** Matches calls whose function arguments a bundler generated: the getters of exports, and handlers for hot updates. */
const BUNDLER_CALL =
  /(?:__webpack_require__\.[dn]|__turbopack_context__\.s|__turbopack_esm__|\b__export|(?:\.hot|\.webpackHot)\??\.\w+)\((?:[^()]|\(\) ?=> ?(?:\([^()]*\))?)*$/
/** What webpack turns `import()` into. */
const LOADS_A_MODULE = /^(?:\(\) => \(?|function\(\) \{ return )__webpack_require__(?:\.t)?\(/
const CALL_CHARACTERS = 200

/** Whether a file is one that a developer writes, as opposed to a style or an image that was turned into a module. */
export function isSourceFile(path: string): boolean {
  return SOURCE_FILE.test(path)
}

/** Recognises a library that was copied into the project, by its folder's name or by a version and licence at its top. */
export function isVendored(path: string, text = ''): boolean {
  if (VENDOR_FOLDER.test(path)) return true
  const banner = OPENING_COMMENTS.exec(text.slice(0, BANNER_CHARACTERS))?.[0] ?? ''
  return LEGAL_NOTE.test(banner) && RELEASE.test(banner)
}

/**
 * Whether a bundler generated the function. A source map cannot tell, since it may give such a function the
 * location of the code next to it.
 */
export function isBundlersFunction(node: AnyNode, code: string): boolean {
  if (!('params' in node)) return false
  if (node.params.some((one) => one.type === 'Identifier' && BUNDLER_PARAMETER.test(one.name))) return true
  if (LOADS_A_MODULE.test(code.slice(node.start, node.start + CALL_CHARACTERS))) return true
  const lineBefore = code.slice(Math.max(0, node.start - CALL_CHARACTERS), node.start).replace(/^.*\n/s, '')
  if (/^\/\* harmony (?:export|reexport|import)/.test(lineBefore)) return true
  return BUNDLER_CALL.test(lineBefore) && !/[;{}] *$/.test(lineBefore)
}

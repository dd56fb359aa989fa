import { posix } from 'node:path'

/** How webpack, Turbopack and esbuild label each module of a development bundle. */
const MODULE_LABELS = [
  /^(?:\/\*\*\*\/ )?"(?:\([\w-]+\)\/)?(\.\.?\/[^"\n?!]+)"(?::|\(|$)/gm,
  /^(?:\/\*\*\*\/ )?"[^"\n]*!(\.\.?\/[^"\n?!]+)(?:\?[^"\n!]*)?"(?::|\(|$)/gm,
  /"\[project\]\/([^"\n]+?) \[[^"\n]*"[,:] ?\(\(/g,
  /^(?: {2})?\/\/ ((?:[\w.@-]+\/)+[\w.-]+\.(?:[cm]?[jt]sx?|vue|svelte))$/gm,
]
const DYNAMIC_IMPORT = /\bimport\(\s*["'](\.{0,2}\/[^"'?\n]+)/g
const WEBPACK_IMPORT = /\(__webpack_require__, (?:\/\*[^*\n]*\*\/ )?\\?"(?:\([\w-]+\)\/)?(\.\/[^"\\\n]+)/g

export interface ModuleNames {
  /** The modules in a bundle. */
  held: string[]
  /** The modules that the script loads on demand. */
  lazy: string[]
}

/** The app's own modules that a script names, as the dev server spells them. */
export function moduleNames(code: string, urlPath: string): ModuleNames {
  const namesBy = (pattern: RegExp) => Array.from(code.matchAll(pattern), ([, name = '']) => name)
  const imported = namesBy(DYNAMIC_IMPORT).map((name) => posix.resolve(posix.dirname(urlPath), name))
  const own = (names: string[]) => [...new Set(names)].filter((name) => !name.includes('node_modules'))
  return { held: own(MODULE_LABELS.flatMap(namesBy)), lazy: own([...imported, ...namesBy(WEBPACK_IMPORT)]) }
}

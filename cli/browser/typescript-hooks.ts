/** Module hooks that let `browse` import a TypeScript script on any Node. */
import { readFile } from 'node:fs/promises'
import nodeModule, { createRequire, type LoadHook, type ResolveHook } from 'node:module'

/** TypeScript leaves the extension out of an import, or writes `.js` for `.ts`. */
export const resolve: ResolveHook = async (specifier, context, next) => {
  try {
    return await next(specifier, context)
  } catch (error) {
    if (!specifier.startsWith('.')) throw error
    return next(`${specifier.replace(/\.js$/, '')}.ts`, context)
  }
}

export const load: LoadHook = async (url, context, next) => {
  if (!/^file:.*\.m?ts$/.test(url)) return next(url, context)
  return {
    format: 'module',
    source: stripTypes(await readFile(new URL(url), 'utf8'), url),
    shortCircuit: true,
  }
}

/** Node can strip types itself from 22.13. On older versions, use esbuild, which many projects have. */
function stripTypes(source: string, url: string): string {
  const { stripTypeScriptTypes } = nodeModule as { stripTypeScriptTypes?(source: string): string }
  if (stripTypeScriptTypes) return stripTypeScriptTypes(source)
  for (const from of [url, import.meta.url]) {
    try {
      return createRequire(from)('esbuild').transformSync(source, { loader: 'ts' }).code
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') throw error
    }
  }
  throw new Error(
    'A TypeScript script needs Node 22.13 or later, or esbuild in the project. Or write it as .mjs.',
  )
}

/** Module hooks that let `browse` import a TypeScript script on a Node that cannot. */
import { readFile } from 'node:fs/promises'
import type { LoadHook, ResolveHook } from 'node:module'
import { transform } from 'sucrase'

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
  const { code } = transform(await readFile(new URL(url), 'utf8'), {
    transforms: ['typescript'],
    disableESTransforms: true,
  })
  return { format: 'module', source: code, shortCircuit: true }
}

import { intercept } from '../core/patch.ts'
import { MODULE_MAP_ID } from '../core/shim-wire.ts'
import { parse } from './router.ts'

/** Maps each module's path to its versioned URL. Returns undefined if the proxy gave this page no import map. */
export function readModuleMap(): Record<string, string> | undefined {
  const map = document.getElementById(MODULE_MAP_ID)?.textContent
  return map ? JSON.parse(map).imports : undefined
}

/**
 * An import map does not apply to a script tag's `src`. So a tag that the app adds would load a second copy of a module
 * that it has imported, and run it again. This gives such a tag the module's versioned URL.
 */
export function versionScriptTags(): void {
  const versions = readModuleMap()
  if (!versions) return
  const versioned = (address: unknown): unknown => {
    const url = typeof address === 'string' || address instanceof URL ? parse(address) : undefined
    return (url?.origin === location.origin && !url.hash && versions[url.pathname + url.search]) || address
  }
  const { prototype } = HTMLScriptElement
  const src = Object.getOwnPropertyDescriptor(prototype, 'src') as PropertyDescriptor
  intercept(src, 'set', {
    apply: (set, script, [address]) => Reflect.apply(set, script, [versioned(address)]),
  })
  Object.defineProperty(prototype, 'src', src)
  intercept(prototype, 'setAttribute', {
    apply(_original, script, args) {
      if (/^src$/i.test(args[0] as string) && args.length > 1) args[1] = versioned(args[1])
      // Look the method up on each call, since a micro-frontend library may patch it later.
      return Reflect.apply(Element.prototype.setAttribute, script, args)
    },
  })
}

import { FETCHES_AT_ONCE, listModules } from './module-graph.ts'
import { readModuleMap } from './script-tags.ts'

/** Fewer modules than this cannot reach a Quick Tunnel's limit of 200 requests, even with images and styles. */
const MANY_MODULES = 150

/** If the page has many modules, saves their list under `storageKey` and reloads the page. */
export async function reloadWithList(storageKey: string): Promise<void> {
  const map = readModuleMap()
  const modules = await listModules(fetch, map || {})
  if (modules.length < MANY_MODULES) return
  // With an import map, preload nothing.
  // Versioned modules are cached by now, and a preload ahead of the map would disable the map.
  sessionStorage.setItem(storageKey, JSON.stringify(map ? [] : modules))
  console.warn(
    `Tapline: ${modules.length} modules may be too many for the tunnel. Reloading, a few at a time.`,
  )
  location.reload()
}

/** Preloads imported modules before their importers, since some browsers also fetch a preloaded module's imports. */
export async function preload(modules: string[], nonce: string): Promise<void> {
  const load = (href: string): Promise<unknown> =>
    new Promise((resolve) => {
      const link = Object.assign(document.createElement('link'), { rel: 'modulepreload', href, nonce })
      if (!link.relList.supports(link.rel)) return resolve(undefined)
      link.onload = link.onerror = () => resolve(link.remove())
      document.head.appendChild(link)
    })
  while (modules.length > 0) await Promise.all(modules.splice(-FETCHES_AT_ONCE).map(load))
}

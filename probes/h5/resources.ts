import type { ProbeModule } from '../core/kernel.ts'
import { selectorOf } from './dom/elements.ts'
import { listen } from './dom/rewrites.ts'

/** Records scripts, styles and images that could not be loaded. */
export const resourcesModule: ProbeModule = {
  records: ['error'],
  start(kernel) {
    listen(kernel, window, 'error', ({ target }) => {
      if (!(target instanceof Element)) return
      const { currentSrc, src, href } = target as HTMLImageElement & HTMLLinkElement
      const url = currentSrc || src || href
      if (String(url).includes('/__tapline/')) return
      const what = url || `an import of an inline ${target.localName}`
      kernel.record('error', 'resource', {
        message: `Could not load ${what}`,
        url,
        selector: selectorOf(target),
      })
    })
  },
}

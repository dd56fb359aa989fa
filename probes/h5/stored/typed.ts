import { listen } from '../dom/rewrites.ts'
import type { StoredContext } from './context.ts'
import { TEXT_AREAS, textItemsOf } from './text-areas.ts'

/**
 * Only the page that a password was typed into knows the password. So that page notes where the app has
 * stored it, even during a pause, and the next page reads it from there in order to mask it.
 */
export function handOnTypedSecrets({ kernel, mask, readAreas }: StoredContext): void {
  function forEachItem(visit: (key: string, value: string) => void): void {
    const items = textItemsOf(readAreas())
    for (const area of TEXT_AREAS) items[area]?.forEach((value, key) => void visit(key, value))
  }

  function note(): void {
    if (kernel.masker.known.length > 0) forEachItem(mask.noteTyped)
  }

  if (mask.hasTypedPlaces()) forEachItem(mask.learnTyped)
  kernel.onFlush(note)
  listen(kernel, document, 'visibilitychange', note)
}

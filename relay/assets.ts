import { fileURLToPath } from 'node:url'

/** A file that the build puts in `dist/`. The code that asks lies there too, or in `dist/entries/`. */
export function builtPath(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url.replace(/entries\/[^/]*$/, '')))
}

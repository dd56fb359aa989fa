import { fileURLToPath } from 'node:url'

/** The path of a file that the build puts in `dist/`. This module is in a shared chunk, which is in `dist/` too. */
export function builtPath(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url))
}

import { fileURLToPath } from 'node:url'

/** A file that the build puts in `dist/`. This code is shared, so its chunk lies there too. */
export function builtPath(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url))
}

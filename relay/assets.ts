import { fileURLToPath } from 'node:url'

/** A file that the build puts beside the bundle, in `dist/`. */
export function builtPath(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url))
}

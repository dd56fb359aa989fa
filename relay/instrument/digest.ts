import { createHash } from 'node:crypto'

/** Returns a short hash of `parts`, made of letters and digits only. */
export function digest(...parts: (string | Uint8Array)[]): string {
  const hash = createHash('sha1')
  for (const part of parts) hash.update(part).update('\0')
  return (hash.digest().readBigUInt64BE() >> 8n).toString(36)
}

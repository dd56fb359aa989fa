import { createHash } from 'node:crypto'

/**
 * The hashes with which the app pins scripts, in `integrity` or a Content Security Policy. A browser refuses
 * a pinned script that has changed, and the request does not say that the script is pinned. But the hash has
 * to pass through the proxy first, so it is collected there.
 */
export interface PinnedDigests {
  /** Collects every digest in a document, a header or a script. */
  collect(text: string): void
  has(body: Uint8Array): boolean
  /** When a new digest was last collected. */
  changedAt(): number
}

const TOKEN = /\bsha(?:256|384|512)-[\w+/-]{43,86}/g
/** How much of a chunk's end to keep, so that a digest that is split between two chunks is still found. */
export const TOKEN_CHARACTERS = 200
const MAX_DIGESTS = 50_000

export function createPinnedDigests(known: string[] = [], onNew?: (token: string) => void): PinnedDigests {
  const tokens = new Set(known)
  const algorithmOf = (token: string) => token.slice(0, 'sha256'.length)
  const algorithms = new Set(known.map(algorithmOf))
  let changedAt = 0

  return {
    collect(text) {
      if (!/sha(?:256|384|512)-/.test(text)) return
      for (const [found] of withoutEscapes(text).matchAll(TOKEN)) {
        const token = found.slice(0, 7) + found.slice(7).replaceAll('+', '-').replaceAll('/', '_')
        if (tokens.has(token)) continue
        if (tokens.size >= MAX_DIGESTS) tokens.delete(tokens.values().next().value ?? '')
        tokens.add(token)
        algorithms.add(algorithmOf(token))
        changedAt = Date.now()
        onNew?.(token)
      }
    },
    has: (body) =>
      [...algorithms].some((name) =>
        tokens.has(`${name}-${createHash(name).update(body).digest('base64url')}`),
      ),
    changedAt: () => changedAt,
  }
}

/** Templates and JSON writers may escape base64's `+` and `/`. */
function withoutEscapes(text: string): string {
  return text
    .replace(/&#(?:x2b|43);|&plus;|\\u002b/gi, '+')
    .replace(/&#(?:x2f|47);|&sol;|\\u002f|\\+\//gi, '/')
}

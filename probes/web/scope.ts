/** The page or worker that a recorder watches. */
export interface Scope {
  global: EventTarget
  /** The base for resolving relative URLs. */
  baseUrl(): string
}

export function absoluteUrl(url: unknown, scope: Scope): string {
  try {
    return new URL(String(url), scope.baseUrl()).href
  } catch {
    return String(url)
  }
}

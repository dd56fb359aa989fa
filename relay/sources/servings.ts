/** How far a device's corrected clock may be off. */
export const CLOCK_SKEW_MS = 1000
/** A script that is served this soon after a page began to load is taken to be that page's. */
const PAGE_LOAD_MS = 10_000
const MAX_URLS = 10_000
const MAX_RUNS = 32

/** A stretch of time in which one version of a script went to phones. */
interface Run {
  validator: string | undefined
  from: number
  to: number
}

/** The version of a script that a page ran. */
export interface Version {
  /** Unknown when the server gives none, or the script did not pass through the proxy. */
  validator?: string
  /** The page had it no earlier than this. */
  since: number
}

export interface Servings {
  note(key: string, validator: string | undefined): void
  /** Nothing, when the page could have had either of two versions. */
  versionFor(key: string, loadedAt: number, at: number): Version | undefined
}

/** Remembers which version of each script went out when. */
export function createServings(): Servings {
  const startedAt = Date.now()
  const history = new Map<string, Run[]>()

  function note(key: string, validator: string | undefined) {
    const now = Date.now()
    const runs = history.get(key) ?? []
    const last = runs.at(-1)
    if (validator && last?.validator === validator) last.to = now
    else runs.push({ validator, from: now, to: now })
    history.delete(key)
    history.set(key, runs.slice(-MAX_RUNS))
    if (history.size > MAX_URLS) history.delete(history.keys().next().value ?? '')
  }

  function versionFor(key: string, loadedAt: number, at: number): Version | undefined {
    const runs = history.get(key) ?? []
    const earlier = runs.findLast((run) => run.to < loadedAt)
    const [first, next] = runs.filter((run) => run.to >= loadedAt && run.from <= at + CLOCK_SKEW_MS)
    // Nothing went out while the page lived, so the script came from the browser's cache.
    if (!first) return earlier ? { validator: earlier.validator, since: earlier.to } : { since: loadedAt }

    const delay = first.from - loadedAt
    // A late serving may have gone to another page: of a second version, or before the relay's restart.
    if (delay > PAGE_LOAD_MS && next && next.from <= at) return undefined
    if (delay > CLOCK_SKEW_MS && loadedAt < startedAt) return { since: loadedAt }
    if (delay > CLOCK_SKEW_MS && earlier && loadedAt - earlier.to < CLOCK_SKEW_MS) return undefined
    return { validator: first.validator, since: Math.max(first.from, loadedAt) }
  }

  return { note, versionFor }
}

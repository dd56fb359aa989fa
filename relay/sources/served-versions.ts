/** How far a device's corrected clock may be off. */
export const CLOCK_SKEW_MS = 1000
/** A script that is served this soon after a page began to load is assumed to belong to that page. */
const PAGE_LOAD_MS = 10_000
const MAX_URLS = 10_000
const MAX_RESPONSES = 50

interface History {
  responses: { validator: string | undefined; at: number }[]
  /** Responses before this time are not on record. */
  knownSince: number
}

/** The version of a script that a page ran. */
export interface Version {
  /** Unknown when the server gives none, or the script did not pass through the proxy. */
  validator?: string
  /** The page got this version no earlier than this time. */
  since: number
}

export interface ServedVersions {
  note(key: string, validator: string | undefined): void
  /** Undefined if the page could have had either of two versions. */
  versionFor(key: string, loadedAt: number, at: number): Version | undefined
  /** The scripts that a page may have run by time `at`, newest first, so a hot update comes before what it replaces. */
  scriptsFor(loadedAt: number, at: number): { key: string; version: Version }[]
}

/** Remembers which version of each script was sent, and when. */
export function createServedVersions(): ServedVersions {
  const startedAt = Date.now()
  const histories = new Map<string, History>()
  const historyOf = (key: string) => histories.get(key) ?? { responses: [], knownSince: startedAt }

  function note(key: string, validator: string | undefined) {
    const history = historyOf(key)
    if (history.responses.push({ validator, at: Date.now() }) > MAX_RESPONSES) {
      history.knownSince = (history.responses.shift()?.at ?? 0) + 1
    }
    histories.delete(key)
    histories.set(key, history)
    if (histories.size > MAX_URLS) histories.delete(histories.keys().next().value ?? '')
  }

  function versionFor(key: string, loadedAt: number, at: number): Version | undefined {
    const { responses, knownSince } = historyOf(key)
    const earlier = responses.findLast((response) => response.at < loadedAt)
    const [first, ...later] = responses.filter(
      (response) => response.at >= loadedAt && response.at <= at + CLOCK_SKEW_MS,
    )
    // Nothing was sent while the page was open, so the script came from the browser's cache or a preload.
    if (!first) return earlier ? { validator: earlier.validator, since: earlier.at } : { since: loadedAt }

    // A response that comes late may have gone to another page.
    const delay = first.at - loadedAt
    if (delay > CLOCK_SKEW_MS) {
      if (loadedAt < knownSince) return { since: loadedAt }
      const differs = ({ validator }: typeof first) => !validator || validator !== first.validator
      if (earlier && loadedAt - earlier.at < CLOCK_SKEW_MS) {
        return differs(earlier) ? undefined : { validator: earlier.validator, since: earlier.at }
      }
      if (delay > PAGE_LOAD_MS && later.some((response) => response.at <= at && differs(response)))
        return undefined
    }
    return { validator: first.validator, since: first.at }
  }

  function scriptsFor(loadedAt: number, at: number) {
    return [...histories.keys()]
      .flatMap((key) => {
        const version = versionFor(key, loadedAt, at)
        if (!version) return []
        const isOthersUpdate =
          key.includes('.hot-update.') && (version.since < loadedAt || version.since > at)
        return isOthersUpdate ? [] : [{ key, version }]
      })
      .sort((a, b) => b.version.since - a.version.since)
  }

  return { note, versionFor, scriptsFor }
}

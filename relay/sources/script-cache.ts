import { createHash } from 'node:crypto'
import type { Reading, Script } from './script.ts'
import type { Version } from './served-versions.ts'

const MAX_BYTES = 192 * 1024 * 1024
const MAX_ENTRIES = 2000
const MAX_COPIES = 8
const MAX_READS_AT_ONCE = 4
const MAX_READS_WAITING = 1000
const RETRY_MS = 3000
/** With no validator and no file time, a script that is read this soon after it was served is assumed to be unchanged. */
const SAME_MOMENT_MS = 1000

/** Resolves to `foreign` if the script is not the app's. If it rejects, it is retried later. */
export type Read = () => Promise<Reading | 'foreign' | undefined>

interface Copy {
  hash: string
  validator: string | undefined
  hasInlineMap: boolean | undefined
  /** The first and last times at which a read returned this version. */
  firstSeenAt: number
  seenAt: number
  script: Script
}

interface Entry {
  /** Oldest first. */
  copies: Copy[]
  readAt: number
  retryAt: number
  isForeign: boolean
  reading?: Promise<void>
}

export interface ScriptCache {
  /** Returns the script in the wanted version, or a promise. Call again once that promise resolves. */
  get(key: string, version: Version, read: Read): Script | 'foreign' | 'unknown' | Promise<void>
}

/** Keeps old versions as well as new, since a page that loaded before an edit keeps running the old version. */
export function createScriptCache(onFailure: (key: string, error: unknown) => void): ScriptCache {
  /** Least recently used first. */
  const entries = new Map<string, Entry>()
  const lanes = Array.from({ length: MAX_READS_AT_ONCE }, () => ({ length: 0, done: Promise.resolve() }))

  function get(key: string, version: Version, read: Read) {
    const entry = entries.get(key) ?? {
      copies: [],
      readAt: -1,
      retryAt: Number.POSITIVE_INFINITY,
      isForeign: false,
    }
    entries.delete(key)
    entries.set(key, entry)
    if (entries.size > MAX_ENTRIES) entries.delete(entries.keys().next().value ?? '')

    const matching = entry.copies.filter((copy) => isVersion(copy, version))
    // A map can change while the validator does not, so the script is read again for each new page.
    const confirmed = matching.find((copy) => copy.seenAt >= version.since)
    if (confirmed) return confirmed.script
    if (entry.reading) return entry.reading
    if (entry.readAt < version.since || entry.retryAt <= Date.now())
      return enqueue(key, entry, read) ?? 'unknown'
    // With no validator, a copy that was read before the page loaded may have been out of date by then.
    return (version.validator && matching.at(-1)?.script) || (entry.isForeign ? 'foreign' : 'unknown')
  }

  function enqueue(key: string, entry: Entry, read: Read): Promise<void> | undefined {
    const lane = lanes.reduce((shortest, other) => (other.length < shortest.length ? other : shortest))
    if (lane.length * lanes.length >= MAX_READS_WAITING) return undefined
    lane.length++
    lane.done = lane.done.then(async () => {
      await refresh(entry, read).catch((error) => onFailure(key, error))
      entry.reading = undefined
      lane.length--
      evict()
    })
    entry.reading = lane.done
    return lane.done
  }

  function evict() {
    let bytes = 0
    for (const [key, { copies }] of [...entries].reverse()) {
      const kept = copies.toReversed().filter(({ script }, age) => {
        bytes += script.bytes
        return bytes <= MAX_BYTES || (bytes === script.bytes && age === 0)
      })
      if (kept.length === 0 && copies.length > 0) entries.delete(key)
      else copies.splice(0, copies.length - kept.length)
    }
  }

  return { get }
}

async function refresh(entry: Entry, read: Read): Promise<void> {
  const readAt = Date.now()
  entry.retryAt = Number.POSITIVE_INFINITY
  try {
    const reading = await read()
    entry.isForeign = reading === 'foreign'
    if (typeof reading !== 'object') return
    const { validator, hasInlineMap, contents } = reading
    const hash = contents.reduce((sum, text) => sum.update(text), createHash('sha1')).digest('hex')
    const last = entry.copies.at(-1)
    if (last?.hash === hash && last.validator === validator) last.seenAt = readAt
    else {
      const script = last?.hash === hash ? last.script : await reading.parse()
      entry.copies = [
        ...entry.copies,
        { hash, validator, hasInlineMap, firstSeenAt: readAt, seenAt: readAt, script },
      ].slice(-MAX_COPIES)
    }
  } catch (error) {
    entry.retryAt = Date.now() + RETRY_MS
    throw error
  } finally {
    entry.readAt = readAt
  }
}

function isVersion({ validator, hasInlineMap, script, firstSeenAt }: Copy, wanted: Version): boolean {
  const { changedAt } = script
  if (!wanted.validator || !validator) return (changedAt ?? firstSeenAt - SAME_MOMENT_MS) <= wanted.since
  const isMapNewer =
    hasInlineMap && changedAt !== undefined && changedAt > wanted.since && changedAt <= Date.now()
  return opaque(validator) === opaque(wanted.validator) && !isMapNewer
}

/** Servers alter the ETag of a compressed response. The phone's response was compressed, but the relay's is not. */
function opaque(validator: string): string {
  return validator.replace(/^W\/|-(?:gzip|br)(?="$)/g, '')
}

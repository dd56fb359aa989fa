/** Decides whether a text from the phone and a text from a replay mean the same. */
import type { Allowance } from '../calls/compare.ts'

export interface Sameness extends Allowance {
  /** Returns the same key for two screen texts that differ only in what changes from run to run. */
  keyOf(text: string): string
}

const APP = '‹app›'
/** Ids, masks, and the seconds of a clock. */
const UNSTEADY =
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\b[\da-f]{16,}\b|\[masked[^\]]*\]|•+|(?<=\d:\d\d):\d\d\b/gi
const MASK = /\[masked (\d{1,4}) #\w+\]/
/** Long values are truncated to a fixed length, so the run with the longer address keeps less of what follows it. */
const CUT_AFTER_ADDRESS = new RegExp(`(?<=${APP}[^"]*)…(?=")`)
const MAX_MASKED_TEXTS = 200

/** `origins` are where the two runs reached the app, and `shown` is all that was on their screens. */
export function samenessOf(origins: string[], shown: string[]): Sameness {
  const withoutAddress = addressRemover(origins.map((origin) => new URL(origin)))
  const steady = (text: string): string => withoutAddress(text).replace(UNSTEADY, '*')

  // A secret is masked only on the side where it was typed or received. A mask gives the secret's length, so
  // match any word of that length on the other side.
  const masked = [...new Set(shown.filter((text) => MASK.test(text)))]
    .slice(0, MAX_MASKED_TEXTS)
    .map((text) => {
      const parts = text.split(MASK).map((part, n) => (n % 2 ? `\\S{${part}}` : escaped(steady(part))))
      return { key: steady(text), pattern: new RegExp(`^${parts.join('')}$`) }
    })
  const keys = new Map<string, string>()
  function keyOf(text: string): string {
    const known = keys.get(text)
    if (known !== undefined) return known
    const own = steady(text)
    const key = masked.find(({ pattern }) => pattern.test(own))?.key ?? own
    keys.set(text, key)
    return key
  }

  return { withoutAddress, keyOf, isSameResult: (a, b) => a === b || isCutFrom(a, b) || isCutFrom(b, a) }
}

function addressRemover(urls: URL[]): Sameness['withoutAddress'] {
  if (urls.length === 0) return (text) => text
  const hosts = urls.map(({ hostname, port }) => escaped(hostname) + (port && `(?:(?::|%3A)${port})?`))
  // Another port, or a longer name, is another server.
  const address = new RegExp(
    `(?:(http|ws)s?(://|%3A%2F%2F)|(?<![\\w.-]))(?:${hosts.join('|')})(?![\\w-]|\\.\\w|(?::|%3A)\\d)`,
    'gi',
  )
  return (text, key) => {
    const isNamed = (name: RegExp): boolean => key !== undefined && (key === '' || name.test(key))
    if (isNamed(/port$/i) && urls.some(({ port }) => port === text)) return ''
    if (isNamed(/protocol$/i) && urls.some(({ protocol }) => protocol === text)) return 'http:'
    return text.replace(address, `$1$2${APP}`)
  }
}

function isCutFrom(cut: string, whole: string): boolean {
  const parts = cut.split(CUT_AFTER_ADDRESS)
  return parts.length > 1 && new RegExp(`^${parts.map(escaped).join('[^"]*')}$`).test(whole)
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
}

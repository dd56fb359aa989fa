import type { Clock } from '../clock.ts'
import type { DeepEntry } from '../deep-buffer.ts'
import { type DeepEnd, type DeepReply, type DeepRequest, MAX_DEEP_CHARACTERS } from '../deep-wire.ts'
import { parseJson } from '../text.ts'
import { type Backlog, entriesUntil, forgetUpTo, type Serialise } from './backlog.ts'

/**
 * Posts to the relay's `/deep`, and calls `done` with the reply, or with undefined on failure. Returns a
 * function that aborts.
 */
export type PostDeep = (body: string, done: (reply?: string) => void) => () => void

export interface Page {
  stream: string
  startedAt: number
  backlog: Backlog
}

/** Each method makes one request, and rejects if the relay did not answer it. */
export interface Sender {
  /** Resolves to false, without a request, if the page has no unsent events from before `until`. */
  sendNext(page: Page, until: number): Promise<boolean>
  sendEnd(page: Page, name: DeepEnd['name'], until: number): Promise<unknown>
}

interface SenderOptions {
  clock: Clock
  deviceKey: string
  post: PostDeep
  serialise: Serialise
}

const MIN_CHARACTERS = 16 * 1024
/**
 * Requests are sized to take about this long, so that on a slow link an answer never waits long behind one.
 */
const REQUEST_MS = 600
const TIMEOUT_MS = 20000

export function createSender({ clock, deviceKey, post, serialise }: SenderOptions): Sender {
  let room = MIN_CHARACTERS * 2
  let progress: { entry: DeepEntry; held: number } | undefined

  /** `field` is the request's last field, already in JSON. */
  function request({ stream, startedAt, backlog }: Page, field: string): Promise<DeepReply> {
    const head: DeepRequest = { key: deviceKey, stream, startedAt, sentAt: clock.now() }
    return new Promise((resolve, reject) => {
      const cancelTimeout = clock.after(TIMEOUT_MS, () => {
        abort()
        finish()
      })
      const abort = post(`${JSON.stringify(head).slice(0, -1)},${field}}`, finish)

      function finish(text?: string): void {
        cancelTimeout()
        const reply = parseJson<DeepReply>(text)
        // A service worker or a captive portal can answer 200 too.
        const isReply = reply?.stream === stream && reply.stored >= 0
        resize(isReply ? clock.now() - head.sentAt : Infinity, field.length)
        if (!isReply) return void reject(new Error('The relay did not answer'))
        forgetUpTo(backlog, reply.stored)
        resolve(reply)
      }
    })
  }

  function resize(tookMs: number, characters: number): void {
    if (tookMs > REQUEST_MS) room = Math.max(MIN_CHARACTERS, room / 2)
    else if (tookMs < REQUEST_MS / 2 && characters > room / 2) room = Math.min(MAX_DEEP_CHARACTERS, room * 2)
  }

  function sendPart(page: Page, entry: DeepEntry, json: string): Promise<unknown> {
    const offset = progress?.entry === entry ? progress.held : 0
    const text = json.slice(offset, offset + room)
    const part = { n: entry.n, offset, text, isLast: offset + text.length === json.length }
    return request(page, `"part":${JSON.stringify(part)}`).then(({ held }) => {
      progress = { entry, held }
    })
  }

  function sendEvents(page: Page, entries: DeepEntry[]): Promise<unknown> {
    const events: string[] = []
    let used = 0
    for (const entry of entries) {
      const json = serialise(entry, page.backlog)
      used += json.length + 1
      if (used > room && events.length > 0) break
      events.push(json)
    }
    return request(page, `"events":[${events.join()}]`)
  }

  return {
    sendNext(page, until) {
      const entries = entriesUntil(page.backlog, until)
      const [first] = entries
      if (!first) return Promise.resolve(false)
      const json = serialise(first, page.backlog)
      const isLarge = json.length > room || progress?.entry === first
      return (isLarge ? sendPart(page, first, json) : sendEvents(page, entries)).then(() => true)
    },
    sendEnd(page, name, until) {
      const { entries, last } = page.backlog
      const end: DeepEnd = { name, t: until, n: entries[0] ? entries[0].n - 1 : last }
      return request(page, `"end":${JSON.stringify(end)}`)
    },
  }
}

import type { Clock } from '../clock.ts'
import type { DeepEntry } from '../deep-buffer.ts'
import { type DeepEnd, type DeepReply, type DeepRequest, MAX_DEEP_CHARACTERS } from '../deep-wire.ts'
import { parseJson } from '../text.ts'
import { type Backlog, entriesUntil, forgetUpTo, type Serialise } from './backlog.ts'

/**
 * Posts to the relay's `/deep`, and calls `done` with the reply, or with undefined on failure.
 * Returns a function that aborts.
 */
export type PostDeep = (body: string, done: (reply?: string) => void) => () => void

export interface Page {
  stream: string
  startedAt: number
  backlog: Backlog
}

/** `idle`: there was nothing to send. `sent`: events went out, and more may remain. `ended`: the end marker went out. */
export type Step = 'idle' | 'sent' | 'ended'

type EndMarker = Omit<DeepEnd, 'n'>

/**
 * Makes at most one request, with the page's next events from before `until`. `end` goes with the last of them, which
 * saves a round trip. It rejects if the relay did not answer.
 */
export type SendNext = (page: Page, until: number, end?: EndMarker) => Promise<Step>

interface SenderOptions {
  clock: Clock
  deviceKey: string
  post: PostDeep
  serialise: Serialise
}

const MIN_CHARACTERS = 16 * 1024
/** Requests are sized to take about this long, so that on a slow link an answer never waits long behind one. */
const REQUEST_MS = 600
const TIMEOUT_MS = 20000

export function createSender({ clock, deviceKey, post, serialise }: SenderOptions): SendNext {
  let room = MIN_CHARACTERS * 2
  let progress: { entry: DeepEntry; held: number } | undefined

  /** `fields` are the request's last fields, already in JSON. */
  function request({ stream, startedAt, backlog }: Page, fields: string): Promise<DeepReply> {
    const head: DeepRequest = { key: deviceKey, stream, startedAt, sentAt: clock.now() }
    return new Promise((resolve, reject) => {
      const cancelTimeout = clock.after(TIMEOUT_MS, () => {
        abort()
        finish()
      })
      const abort = post(`${JSON.stringify(head).slice(0, -1)},${fields}}`, finish)

      function finish(text?: string): void {
        cancelTimeout()
        const reply = parseJson<DeepReply>(text)
        // A service worker or a captive portal can answer 200 too.
        const isReply = reply?.stream === stream && reply.stored >= 0
        resize(isReply ? clock.now() - head.sentAt : Infinity, fields.length)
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

  function sendPart(page: Page, entry: DeepEntry, json: string): Promise<Step> {
    const offset = progress?.entry === entry ? progress.held : 0
    const text = json.slice(offset, offset + room)
    const part = { n: entry.n, offset, text, isLast: offset + text.length === json.length }
    return request(page, `"part":${JSON.stringify(part)}`).then(({ held }) => {
      progress = { entry, held }
      return 'sent'
    })
  }

  function sendEvents(page: Page, entries: DeepEntry[], end?: EndMarker): Promise<Step> {
    const events: string[] = []
    let used = 0
    for (const entry of entries) {
      const json = serialise(entry, page.backlog)
      used += json.length + 1
      if (used > room && events.length > 0) break
      events.push(json)
    }
    const field = `"events":[${events.join()}]`
    if (!end || events.length < entries.length) return request(page, field).then(() => 'sent')
    const next = page.backlog.entries[events.length]
    const marker: DeepEnd = { ...end, n: next ? next.n - 1 : page.backlog.last }
    return request(page, `${field},"end":${JSON.stringify(marker)}`).then(() => 'ended')
  }

  return (page, until, end) => {
    const entries = entriesUntil(page.backlog, until)
    const [first] = entries
    if (!first) return end ? sendEvents(page, [], end) : Promise.resolve('idle')
    const json = serialise(first, page.backlog)
    const isLarge = json.length > room || progress?.entry === first
    return isLarge ? sendPart(page, first, json) : sendEvents(page, entries, end)
  }
}

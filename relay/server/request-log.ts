import { randomBytes } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { sep } from 'node:path'
import { checkpointDuring } from '../model/attempt.ts'
import { streamKey } from '../model/base/envelope.ts'
import type { State } from '../model/state.ts'
import type { PageRequest } from '../proxy/page-requests.ts'
import type { Writer } from '../store/writer.ts'

/** Records the requests that the proxy saw, each as evidence from the phone that made it. */
export interface RequestLog {
  note(from: IncomingMessage, request: PageRequest): void
  /** Notes that the browser that sent `from` runs the page with this stream, which shows which device the browser is. */
  identify(from: IncomingMessage, stream: string): void
}

interface Held {
  browser: string
  request: PageRequest
  /** The recording's last `seq` when the request arrived. */
  seq: number
}

const BROWSER_COOKIE = 'tapline_browser'
/** A phone requests its first page before its probe has identified the device, so that request is held for this long. */
const HOLD_MS = 5000
const MAX_HELD = 200
const MAX_BROWSERS = 1000

/** A cookie that distinguishes one paired browser's requests from another's. It grants no access. */
export function browserCookie(from: IncomingMessage, isHttps: boolean): string {
  const id = cookieIn(from) ?? randomBytes(8).toString('hex')
  const reach = isHttps ? 'Secure; SameSite=None' : 'SameSite=Lax'
  return `${BROWSER_COOKIE}=${id}; Path=/; Max-Age=${30 * 24 * 60 * 60}; HttpOnly; ${reach}`
}

function cookieIn({ headers }: IncomingMessage): string | undefined {
  return new RegExp(`(?:^|; *)${BROWSER_COOKIE}=([\\da-f]{16})`).exec(headers.cookie ?? '')?.[1]
}

function browserOf(from: IncomingMessage): string {
  return cookieIn(from) ?? from.headers['user-agent'] ?? ''
}

export function createRequestLog({
  recording,
  journal,
  masker,
}: Pick<Writer, 'recording' | 'journal' | 'masker'>): RequestLog {
  const { state } = journal
  const devices = new Map<string, string>()
  const held = new Set<Held>()

  function write({ request, seq }: Held, device: string | undefined): void {
    if (mayHavePaused(state, device, seq)) return
    const { type, startedAt, path, location, excerpt, ...rest } = request
    const at = journal.now() - (Date.now() - startedAt)
    // A form may put typed values into the URL. Only the page knows which are secret, so drop all of the values.
    const url = type === 'document' ? withoutValues(path, masker) : masker.text(path)
    const data = {
      ...rest,
      url,
      location: location && withoutValues(location, masker),
      responseBody: excerpt && masker.text(excerpt).replaceAll(`${recording.meta.root}${sep}`, ''),
    }
    const attempt = checkpointDuring(state, at, at + request.ms)
    try {
      journal.append([{ at, kind: 'network', name: type, device, attempt, ms: request.ms, data }])
    } catch {
      // Do not disturb the app. The next writer will be told that the disk has failed.
    }
  }

  function deviceOf(stream: string): string | undefined {
    return Object.keys(state.devices).find((id) => streamKey(id, stream) in state.streams)
  }

  function link(browser: string, stream: string): void {
    const device = deviceOf(stream)
    if (!device) return
    if (devices.size >= MAX_BROWSERS) devices.clear()
    devices.set(browser, device)
    for (const one of held) if (one.browser === browser && held.delete(one)) write(one, device)
  }

  return {
    note(from, request) {
      const one = { browser: browserOf(from), request, seq: state.seq }
      const device = devices.get(one.browser)
      if (device || held.size >= MAX_HELD) return write(one, device)
      held.add(one)
      setTimeout(() => held.delete(one) && write(one, undefined), HOLD_MS).unref()
    },
    identify(from, stream) {
      const browser = browserOf(from)
      if (deviceOf(stream)) return link(browser, stream)
      // A new phone's report can overtake its first events, which are what tell the stream's device.
      const unsubscribe = journal.subscribe(() => {
        if (!deviceOf(stream)) return
        unsubscribe()
        // The other listeners must get these lines before the held ones.
        setImmediate(link, browser, stream)
      })
      setTimeout(unsubscribe, HOLD_MS).unref()
    },
  }
}

/** Whether the device has been paused at any time since line `since`. If the device is unknown, whether any device has. */
function mayHavePaused({ devices }: State, device: string | undefined, since: number): boolean {
  return Object.values(devices).some(
    ({ id, paused, pauseSeq = 0 }) => id === (device ?? id) && (paused || pauseSeq > since),
  )
}

function withoutValues(url: string, masker: Writer['masker']): string {
  const [path = '', query] = url.slice(0, 2000).replace(/#.*/, '').split('?', 2)
  return masker.text(path) + (query ? `?${query.replace(/[^&]+/g, nameOnly)}` : '')
}

function nameOnly(pair: string): string {
  return `${pair.slice(0, pair.indexOf('=') + 1)}…`
}

import type { KeyValueStore, Transport } from '../core/platform.ts'
import { parseReportUrl } from '../core/report-url.ts'
import { doNothing, parseJson, shortHash } from '../core/text.ts'
import { LINK_ENDED } from '../core/wire.ts'
import { clock, orUndefined } from './platform.ts'
import type { RequestSlots } from './request-slots.ts'
import { type Host, outcomeOf } from './vendors.ts'

/** The connection to the relay. It uses plain requests, because a socket could displace one of the app's own. */
export interface RelayClient {
  url: string
  transport: Transport
  /** Posts to another of the relay's routes, such as `/deep`. Returns a function that aborts the request. */
  post(path: string, body: string, done: (reply?: string) => void): () => void
  /** The host refuses the address, as it is not on the mini program's list of domains. */
  isBlocked: boolean
  onBlocked(): void
  /** Switches to the relay that a pairing link or a report address in `text` leads to, if there is one. */
  moveTo(text: string, done: (hasMoved: boolean) => void): void
}

const NOT_ALLOWED = /domain|合法域名|安全域名|无权/
/** Alipay ends pending requests when the page changes. */
const CUT_BY_NAVIGATION = /\(1\)$/
const HEADERS = { 'content-type': 'application/json', accept: 'application/json' }
const TIMEOUT_MS = 30000
/** Priorities for when the app leaves few slots free. The deep record goes before the long poll, which never finishes. */
const RANK = { events: 0, deep: 1, held: 2 }

export function createRelayClient(
  builtInUrl: string,
  host: Host,
  storage: KeyValueStore,
  slots: RequestSlots,
): RelayClient {
  // The key depends on the built-in address,
  // so that a rebuild with a new address overrides one that was scanned earlier.
  const storageKey = `tapline:address:${shortHash(builtInUrl)}`

  function request(
    url: string,
    data: string | undefined,
    done: (text?: string) => void,
    isRetry?: boolean,
  ): () => void {
    let abort: (() => void) | undefined
    // Always settle asynchronously, because a host may call `fail` from within `request`.
    const settle = (result: unknown): void =>
      clock.soon(() => {
        if (!abort) return
        abort = undefined
        const { status, body, error = '' } = outcomeOf(result)
        if (!isRetry && CUT_BY_NAVIGATION.test(error)) {
          abort = request(url, data, done, true)
          return
        }
        const wasBlocked = relay.isBlocked
        relay.isBlocked = NOT_ALLOWED.test(error)
        if (relay.isBlocked !== wasBlocked) relay.onBlocked()
        done(status === 200 || body === LINK_ENDED ? (body as string) : undefined)
      })
    const options = {
      url,
      data,
      method: data ? 'POST' : 'GET',
      // Alipay reads `headers`, and the others `header`.
      header: HEADERS,
      headers: HEADERS,
      dataType: 'text',
      timeout: TIMEOUT_MS,
      success: settle,
      fail: settle,
    }
    const task = orUndefined(() => host.request(options))
    // Alipay's task is also a promise, whose rejection would reach the app's handler.
    task?.then?.(doNothing, doNothing)
    abort = () => orUndefined(() => task.abort())
    return () => {
      const stop = abort
      abort = undefined
      stop?.()
    }
  }

  function send(
    url: string,
    data: string | undefined,
    done: (text?: string) => void,
    rank = RANK.events,
  ): () => void {
    return slots.whenFree(rank, (onEnd) =>
      request(url, data, (text) => {
        onEnd()
        done(text)
      }),
    )
  }

  const relay: RelayClient = {
    url: parseReportUrl(storage.read(storageKey)) || builtInUrl,
    transport: {
      post: (body, done, isHeld) => send(`${relay.url}/sync`, body, done, isHeld ? RANK.held : RANK.events),
    },
    post: (path, body, done) => send(relay.url + path, body, done, RANK.deep),
    isBlocked: false,
    onBlocked: doNothing,
    moveTo(text, done) {
      const finish = (url?: string): void => {
        if (url) {
          relay.url = url
          storage.write(storageKey, url)
        }
        done(!!url)
      }
      // People often paste the link with the sentence around it. A scanned code that is not Tapline's is never fetched.
      const link = /https?:\/\/[\w.:[\]-]+\/__tapline\/[\w/-]+/.exec(text)?.[0]
      const reportUrl = parseReportUrl(link)
      if (!link) finish()
      else if (reportUrl) send(`${reportUrl}/health`, undefined, (reply) => finish(reply && reportUrl))
      else
        send(link, undefined, (reply) =>
          finish(parseReportUrl(parseJson<{ reportUrl: string }>(reply)?.reportUrl)),
        )
    },
  }
  return relay
}

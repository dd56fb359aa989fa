import http from 'node:http'
import { text } from 'node:stream/consumers'
import { WebSocket } from 'ws'
import type { System } from './hosts/system.ts'

/** Simulates what outlasts a mini program's launch: storage, the network and the person. It connects only to loopback. */
export function createPhone() {
  const pending = new Set<(failure) => void>()
  const phone = {
    build: 'develop',
    language: 'en',
    isDebugging: false,
    isSimulator: false,
    /** While this is set, every request fails with it. */
    failure: undefined,
    /** The relay gets each request, but its reply is lost. */
    losesReplies: false,
    storage: new Map(),
    room: Infinity,
    dialogs: [],
    violations: [],
    urls: [],
    mostInFlight: 0,
    /** The APIs that the person or the service refuses, such as `pay`. */
    refuses: new Set(),

    require: (condition, rule) => void (condition || phone.violations.push(rule)),
    store(key, value) {
      const sizes = [...new Map(phone.storage).set(key, value).values()].map((item) => String(item).length)
      if (sizes.reduce((sum, size) => sum + size) > phone.room) return false
      return !!phone.storage.set(key, value)
    },
    show(dialog, done) {
      phone.dialogs.push({ ...dialog, reply: done })
    },
    cut(failure) {
      phone.failure = failure
      for (const end of [...pending]) end(failure)
    },

    socket(url, on) {
      const socket = new WebSocket(url.replace(/\/\/[^:/]+/, '//127.0.0.1'))
      socket
        .on('open', on.open)
        .on('close', on.close)
        .on('error', () => {})
      return socket.on('message', (data) => on.message(String(data)))
    },

    http({ url, method = 'GET', headers, data, limit = Infinity }, done) {
      phone.urls.push(url)
      const isOurs = url.includes('/__tapline/')
      let request: http.ClientRequest
      const finish = (exchange) => pending.delete(end) && done(exchange)
      const end = Object.assign(
        (failure) => {
          finish({ failure })
          request?.destroy()
        },
        { isOurs },
      )
      pending.add(end)
      phone.mostInFlight = Math.max(phone.mostInFlight, [...pending].filter((other) => other.isOurs).length)
      const crowdsOut = pending.size > limit && [...pending].some((other) => other.isOurs)
      phone.require(!crowdsOut, `the probe takes none of the app’s ${limit} requests`)
      const failure = phone.failure ?? (new URL(url).hostname === '127.0.0.1' ? undefined : 'domain')
      if (failure) setImmediate(end, failure)
      else {
        const isQuery = /^get$/i.test(method) && typeof data === 'object'
        const query = isQuery ? `${url.includes('?') ? '&' : '?'}${new URLSearchParams(data)}` : ''
        request = http.request(url + query, { method, headers, agent: false }, (response) =>
          text(response).then(
            (body) =>
              phone.losesReplies
                ? end('network')
                : finish({ status: response.statusCode, headers: response.headers, text: body }),
            () => end('network'),
          ),
        )
        request.on('error', () => end('network'))
        if (isQuery) request.end()
        else request.end(typeof data === 'object' ? JSON.stringify(data) : data)
      }
      return { abort: () => end('abort') }
    },
  } satisfies Partial<System>
  return phone
}

import type { Note } from '../../core/replay/traffic.ts'
import { absolute, type Channel } from './channel.ts'
import { maySend } from './leaving.ts'

function noteIn(header: string | null): Note {
  return header ? JSON.parse(decodeURIComponent(header)) : {}
}

function withBrokenBody(response: Response, how: Note['body']): Response {
  const body = new ReadableStream({
    start(controller) {
      if (how === 'cut') controller.error(new TypeError('The recording does not hold this body.'))
      if (how === 'broken') controller.error(new TypeError('network error'))
    },
  })
  return Object.defineProperty(new Response(body, response), 'url', {
    value: response.url,
    configurable: true,
  })
}

/**
 * Applies each response's `Note`, and stops requests from outliving the page, since no route would intercept them then.
 */
export function adaptCalls(channel: Channel, noteHeader: string): void {
  function asNoted(response: Response): Response {
    const { finalUrl, body } = noteIn(response.headers.get(noteHeader))
    const shown = body ? withBrokenBody(response, body) : response
    if (finalUrl) Reflect.defineProperty(shown, 'url', { value: finalUrl })
    return finalUrl ? Object.defineProperty(shown, 'redirected', { value: true }) : shown
  }

  globalThis.fetch = new Proxy(fetch, {
    apply(send, _self, [input, init]) {
      if (!maySend()) return new Promise(() => {})
      const outlivesPage = init?.keepalive || input?.keepalive
      return send(input, outlivesPage ? { ...init, keepalive: false } : init).then(asNoted)
    },
  })

  const xhr = globalThis.XMLHttpRequest?.prototype
  const responseUrl = xhr && Object.getOwnPropertyDescriptor(xhr, 'responseURL')
  if (responseUrl) {
    xhr.send = new Proxy(xhr.send, {
      apply: (send, self, args) => (maySend() ? Reflect.apply(send, self, args) : undefined),
    })
    Object.defineProperty(xhr, 'responseURL', {
      get(this: XMLHttpRequest) {
        // Check first, because reading a missing header of a cross-origin response logs an error.
        const hasNote = this.getAllResponseHeaders().includes(noteHeader)
        return (hasNote && noteIn(this.getResponseHeader(noteHeader)).finalUrl) || responseUrl.get?.call(this)
      },
    })
  }

  if ('fetchLater' in globalThis) Reflect.set(globalThis, 'fetchLater', () => ({ activated: false }))
  if ('sendBeacon' in navigator) {
    Navigator.prototype.sendBeacon = (url) => {
      void channel.tell({ do: 'beacon', url: absolute(url).href })
      return true
    }
  }
}

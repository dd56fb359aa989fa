import type { Transport } from '../core/platform.ts'
import { parseJson } from '../core/text.ts'
import { LINK_ENDED } from '../core/wire.ts'

/** Where the relay is. A pasted probe's `url` can change. */
export interface RelayAddress {
  url: string
  /** The nonce that the page's Content Security Policy requires on scripts. */
  nonce?: string | undefined
  /** Stores a new `url` for later pages. */
  remember?(url: string): void
}

export type Send = (
  method: string,
  url: string,
  body: XMLHttpRequestBodyInit | null,
  done: (reply?: string) => void,
) => () => void
export type Post = (path: string, body: XMLHttpRequestBodyInit, done: (reply?: string) => void) => () => void

/**
 * Talks to the relay through the browser's methods as they are at this call, before the probe or a later
 * library wraps them. So the probe's own traffic is never recorded.
 */
export function createTransport(relay: RelayAddress): Transport {
  const NativeSocket = window.WebSocket
  const sendBeacon = navigator.sendBeacon

  const post = createPost(relay)

  return {
    post: (body, done) => post('/sync', body, done),
    upload: (image) => uploadImage(post, image),
    beacon: (body) => sendBeacon?.call(navigator, `${relay.url}/sync`, body),
    openSocket(handlers) {
      try {
        const socket = new NativeSocket(`${relay.url.replace(/^http/, 'ws')}/sync`)
        socket.onopen = handlers.open
        socket.onmessage = (event) => handlers.message(event.data)
        socket.onclose = handlers.close
        return socket
      } catch {
        // WebKit and Firefox throw when a policy forbids the socket. HTTP carries on without it.
        return undefined
      }
    },
  }
}

export function createPost(relay: RelayAddress, send = createSend()): Post {
  return (path, body, done) => send('POST', relay.url + path, body, done)
}

export function createSend(): Send {
  const Request = XMLHttpRequest
  const { open, send, setRequestHeader } = Request.prototype
  // A string goes as text/plain, which needs no preflight.
  return (method, url, body, done) => {
    const request = new Request()
    request.onloadend = () => {
      const { status, responseText } = request
      done(status === 200 || responseText === LINK_ENDED ? responseText : undefined)
    }
    open.call(request, method, url, true)
    setRequestHeader.call(request, 'accept', 'application/json')
    send.call(request, body)
    return () => {
      request.onloadend = null
      request.abort()
    }
  }
}

export function uploadImage(post: Post, image: object): Promise<string> {
  return new Promise((resolve, reject) => {
    post('/file', image as Blob, (reply) => {
      const file = parseJson<{ file: string }>(reply)?.file
      if (file) resolve(file)
      else reject(new Error('The image could not be sent'))
    })
  })
}

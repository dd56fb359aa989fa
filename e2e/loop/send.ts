import { once } from 'node:events'
import http from 'node:http'
import { text } from 'node:stream/consumers'

/** Sends a request. Unlike `fetch`, this can set any header, including `Host`, and adds none. */
export async function send(url, { body = undefined, ...options } = {}) {
  const request = http.request(url, { agent: false, ...options }).on('error', () => {})
  const [response] = await once(request.end(body), 'response')
  const reply = { status: response.statusCode, headers: response.headers, text: await text(response) }
  // A refused upload may still be in progress, and Node would throw its EPIPE where no listener can catch it.
  request.destroy()
  return reply
}

import { instrument } from '../../core/instrument.ts'
import type { Probe } from '../../core/probe.ts'
import type { BeginRequest } from '../../core/requests.ts'
import { absoluteUrl, fieldsOf, readBody, requestBodyOf } from './bodies.ts'

export function observeFetch(probe: Probe, begin: BeginRequest): void {
  instrument(
    window,
    'fetch',
    (args) => {
      const init: RequestInit = args[1] || {}
      const given = window.Request && args[0] instanceof Request ? args[0] : undefined
      const request = begin('fetch', {
        method: String(init.method || (given && given.method) || 'GET').toUpperCase(),
        url: absoluteUrl(given ? given.url : args[0]),
        requestHeaders: fieldsOf(init.headers || (given && given.headers)),
        requestBody: requestBodyOf(init.body),
      })
      if (given && !given.bodyUsed && !(given.body && given.body.locked) && !init.body) {
        readBody(probe, given, (requestBody) => request.update({ requestBody }))
      }

      const onResponse = probe.guard((response: Response) => {
        const { status, headers, type, redirected, url } = response
        request.update({
          status,
          opaque: type.startsWith('opaque') || undefined,
          redirectedTo: redirected ? url : undefined,
          responseHeaders: fieldsOf(headers),
        })
        const isStream = /event-stream/.test(headers.get('content-type') || '')
        readBody(probe, response, (responseBody, size, isOpen) =>
          request.finish({ responseBody, size, streaming: isOpen || isStream || undefined }),
        )
      })
      const onFailure = probe.guard((error: Error) =>
        request.finish({ error: error instanceof Error ? `${error.name}: ${error.message}` : error }),
      )
      // The app gets a promise that follows ours. A handler on the original would hide its unhandled rejection.
      return (result: Promise<Response>) =>
        result.then(
          (response) => {
            onResponse(response)
            return response
          },
          (error) => {
            onFailure(error)
            throw error
          },
        )
    },
    probe.guard,
  )

  instrument(
    Navigator.prototype,
    'sendBeacon',
    ([url, body]) =>
      (isQueued: boolean) =>
        begin('beacon', { method: 'POST', url: absoluteUrl(url), requestBody: requestBodyOf(body) }).finish({
          error: isQueued ? undefined : 'refused',
        }),
    probe.guard,
  )
}

import { isOfType, takeFetchArguments } from '../core/arguments.ts'
import { isError } from '../core/capture.ts'
import type { OpenRequest } from '../core/kernel.ts'
import { doNothing } from '../core/text.ts'
import { noteBlobTexts } from './blobs.ts'
import { fieldsOf, readBody, requestBodyOf } from './bodies.ts'
import { type BodyCopy, bodyCopies } from './body-feed.ts'
import { observeBodyUse, type WatchBody } from './body-use.ts'
import type { RecordingKernel, RecordingModule } from './kernel.ts'
import { absoluteUrl, type Scope } from './scope.ts'

/** Once the probe can no longer see whether the app cancels a body, its clone gets this long to read what has arrived. */
const LAST_READ_MS = 50

export function fetchModule(scope: Scope): RecordingModule {
  return {
    records: ['network'],
    start(kernel) {
      const watchBody = observeBodyUse(kernel)
      noteBlobTexts(kernel, scope)
      kernel.patch(scope.global, 'fetch', ({ args }) => {
        if (!takeFetchArguments(args, isRequest(args[0]))) return undefined
        const request = beginFetch(kernel, scope, args[0], args[1] || {})
        const onResponse = (response: Response): void => recordResponse(kernel, request, response, watchBody)
        return (result) => followResult(kernel, request, result, onResponse)
      })
    },
  }
}

function isRequest(input: unknown): input is Request {
  return isOfType(input, 'Request') || (typeof Request === 'function' && input instanceof Request)
}

function beginFetch(kernel: RecordingKernel, scope: Scope, input: unknown, init: RequestInit): OpenRequest {
  const given = isRequest(input) ? input : undefined
  const request = kernel.beginRequest('fetch', {
    method: String(init.method || given?.method || 'GET').toUpperCase(),
    url: absoluteUrl(given ? given.url : input, scope),
    requestHeaders: fieldsOf(init.headers || given?.headers),
    requestBody: requestBodyOf(init.body),
  })
  if (given && !given.bodyUsed && !given.body?.locked && !init.body)
    readBody(kernel, given, ({ text }) => request.update({ requestBody: text }))
  return request
}

/**
 * Returns a derived promise for the app. Returning the original would hide an unhandled rejection, since the
 * probe has attached a handler to it.
 */
function followResult(
  kernel: RecordingKernel,
  request: OpenRequest,
  result: Promise<Response>,
  onResponse: (response: Response) => void,
): Promise<Response> {
  return result.then(
    (response) => {
      kernel.guard(onResponse)(response)
      return response
    },
    (error) => {
      kernel.guard(recordFailure)(request, error)
      throw error
    },
  )
}

function recordResponse(
  kernel: RecordingKernel,
  request: OpenRequest,
  response: Response,
  watchBody: WatchBody,
): void {
  const { status, headers, type, redirected, url } = response
  request.update({
    status,
    opaque: type.startsWith('opaque') || undefined,
    redirectedTo: redirected ? url : undefined,
    responseHeaders: fieldsOf(headers),
  })
  const isStream = /event-stream/.test(headers.get('content-type') || '')
  let isRecorded = false
  const copy: BodyCopy = { owner: request, cancel: () => copy.response?.body?.cancel().catch(doNothing) }
  const stopReadingStart = readBody(kernel, response, ({ text, size, isOpen, error }) => {
    isRecorded = true
    if (!isOpen) copy.recorded = text
    request.finish({
      responseBody: text,
      size,
      streaming: isOpen || isStream || undefined,
      error: reasonOf(error),
    })
  })
  bodyCopies(kernel)?.push(Object.assign(copy, { response: response.clone() }))
  function stopReading(): void {
    stopReadingStart()
    copy.cancel?.()
  }
  watchBody(response, {
    cancelled() {
      request.update({ cancelled: true })
      stopReading()
    },
    handedOver: () => void kernel.clock.after(LAST_READ_MS, stopReading),
    failed(error) {
      // Store the error that the app saw first. Stopping the clone then adds the text that did arrive.
      request.update({ error: isRecorded ? undefined : reasonOf(error) })
      stopReading()
      recordFailure(request, error)
    },
  })
}

function recordFailure(request: OpenRequest, error: unknown): void {
  // A signal can be aborted with any value as its reason, or with none.
  request.finish({ error: reasonOf(error) || 'aborted' })
}

function reasonOf(error: unknown): unknown {
  return isError(error) ? `${error.name}: ${error.message}` : error
}

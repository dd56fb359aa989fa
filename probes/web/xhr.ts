import { takeText } from '../core/arguments.ts'
import type { OpenRequest } from '../core/kernel.ts'
import { utf8Length } from '../core/text.ts'
import { fieldsOf, isText, requestBodyOf } from './bodies.ts'
import { bodyCopies } from './body-feed.ts'
import type { RecordingKernel, RecordingModule } from './kernel.ts'
import { listen } from './listen.ts'
import { absoluteUrl, type Scope } from './scope.ts'

interface Exchange {
  method: string
  url: string
  headers: string[][]
  request?: OpenRequest
  /** The request has been recorded, or was opened during a pause and never will be. */
  isClosed: boolean
}

export function xhrModule(scope: Scope): RecordingModule {
  return { records: ['network'], start: (kernel) => observeXhr(kernel, scope) }
}

function observeXhr(kernel: RecordingKernel, scope: Scope): void {
  const exchanges = new WeakMap<XMLHttpRequest, Exchange>()
  const observe = (method: string, observer: (args: string[], xhr: XMLHttpRequest) => void): void =>
    kernel.patch(XMLHttpRequest.prototype, method, ({ args, receiver }) => void observer(args, receiver))

  function finish(xhr: XMLHttpRequest, failure: string, size?: number): void {
    const exchange = exchanges.get(xhr) as Exchange
    const { request } = exchange
    if (!request || exchange.isClosed) return
    exchange.isClosed = true
    if (!xhr.status || xhr.readyState < 4) {
      request.finish({ error: failure })
      return
    }
    const { responseType, response, status } = xhr
    const lines = xhr.getAllResponseHeaders().split('\r\n').filter(Boolean)
    const isString = typeof response === 'string'
    const isReadable = responseType === 'json' || (isString && isText(xhr.getResponseHeader('content-type')))
    const responseBody = isReadable ? response : undefined
    request.finish({
      status,
      responseHeaders: fieldsOf(lines.map((line) => line.split(/: (.*)/))),
      responseBody,
      size: size ?? (isString ? utf8Length(response) : undefined),
    })
    bodyCopies(kernel)?.push({
      owner: request,
      body: responseType === 'json' ? JSON.stringify(response) : response,
      recorded: responseBody,
    })
  }

  function follow(xhr: XMLHttpRequest): void {
    listen<ProgressEvent>(kernel, xhr, 'load error abort timeout', (event) =>
      finish(xhr, event.type, event.loaded),
    )
    // Save the status early, since a failure while the body loads resets it to 0.
    listen(kernel, xhr, 'progress', () => {
      if (xhr.status) exchanges.get(xhr)?.request?.update({ status: xhr.status })
    })
  }

  observe('open', (args, xhr) => {
    const method = takeText(args, 0)
    const url = takeText(args, 1)
    if (method === undefined || url === undefined) return
    // An app may reopen the object from its own event handler, before the probe's listener has run.
    if (exchanges.has(xhr)) finish(xhr, 'abort')
    else follow(xhr)
    exchanges.set(xhr, {
      method: method.toUpperCase(),
      url: absoluteUrl(url, scope),
      headers: [],
      isClosed: kernel.isPaused(),
    })
  })
  observe('setRequestHeader', (args, xhr) => {
    if (!kernel.isPaused())
      exchanges.get(xhr)?.headers.push([takeText(args, 0) || '', takeText(args, 1) || ''])
  })
  observe('send', ([body], xhr) => {
    const exchange = exchanges.get(xhr)
    if (!exchange || exchange.request || exchange.isClosed) return
    // A synchronous request that fails throws, and fires no event.
    kernel.clock.soon(kernel.guard(() => xhr.readyState === 4 && finish(xhr, 'error')))
    const { method, url, headers } = exchange
    exchange.request = kernel.beginRequest('xhr', {
      method,
      url,
      requestHeaders: fieldsOf(headers),
      requestBody: requestBodyOf(body),
    })
  })
}

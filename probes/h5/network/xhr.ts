import { instrument } from '../../core/instrument.ts'
import type { Probe } from '../../core/probe.ts'
import type { BeginRequest, OpenRequest } from '../../core/requests.ts'
import { utf8Length } from '../../core/text.ts'
import { listen } from '../listen.ts'
import { absoluteUrl, fieldsOf, isText, requestBodyOf } from './bodies.ts'

interface Exchange {
  method: string
  url: string
  headers: string[][]
  request?: OpenRequest
}

export function observeXhr(probe: Probe, begin: BeginRequest): void {
  const exchanges = new WeakMap<XMLHttpRequest, Exchange>()
  const observe = (method: string, observer: (args: string[], xhr: XMLHttpRequest) => void): void =>
    instrument(XMLHttpRequest.prototype, method, (args, xhr) => void observer(args, xhr), probe.guard)

  function finish(xhr: XMLHttpRequest, failure: string, size?: number): void {
    const { request } = exchanges.get(xhr) as Exchange
    if (!request) return
    if (!xhr.status || xhr.readyState < 4) {
      request.finish({ error: failure })
      return
    }
    const { responseType, response, status } = xhr
    const lines = xhr.getAllResponseHeaders().split('\r\n').filter(Boolean)
    const isString = typeof response === 'string'
    request.finish({
      status,
      responseHeaders: fieldsOf(lines.map((line) => line.split(/: (.*)/))),
      responseBody:
        responseType === 'json' || (isString && isText(xhr.getResponseHeader('content-type')))
          ? response
          : undefined,
      size: size ?? (isString ? utf8Length(response) : undefined),
    })
  }

  observe('open', ([method, url], xhr) => {
    // An app may reuse the object from within its own handler, before ours has run.
    if (exchanges.has(xhr)) finish(xhr, 'abort')
    else
      listen<ProgressEvent>(probe, xhr, 'load error abort timeout', (event) =>
        finish(xhr, event.type, event.loaded),
      )
    exchanges.set(xhr, { method: String(method).toUpperCase(), url: absoluteUrl(url), headers: [] })
  })
  observe('setRequestHeader', (pair, xhr) => exchanges.get(xhr)?.headers.push(pair))
  observe('send', ([body], xhr) => {
    const exchange = exchanges.get(xhr)
    if (!exchange || exchange.request) return
    const { method, url, headers } = exchange
    exchange.request = begin('xhr', {
      method,
      url,
      requestHeaders: fieldsOf(headers),
      requestBody: requestBodyOf(body),
    })
  })
}

/** `tapline/h5`: the probe for a page that the proxy cannot reach. */

import { allCardWords } from '../core/card-text.ts'
import { parseReportUrl } from '../core/report-url.ts'
import { createAddress } from './address.ts'
import { startDeferred } from './deferred.ts'
import { page, start } from './start.ts'

/** Starts recording this page. `url` is the `reportUrl` from `tapline status`. On a server it does nothing. */
export function connect(options: { url: string }): void {
  if (typeof document === 'undefined') return
  const url = parseReportUrl(options?.url)
  if (!url) {
    console.warn(
      'Tapline is not recording: connect({ url }) needs the reportUrl that `tapline status` prints.',
    )
    return
  }
  const running = start(createAddress(url), {})
  if (!running) return
  // This card must open even if its relay is never reached.
  running.probe.card.state.words = allCardWords(navigator.language)
  startDeferred(running)
}

/** Records a probe. Before `connect`, and without it, this does nothing. */
export function log(name: string, data?: unknown, options?: { hypothesis?: string }): void {
  page.tapline?.log(name, data, options)
}

/** Turns recorded replies into browser responses. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { Request, Route } from '@playwright/test'
import type { Body, Head, Note } from '../../../../probes/core/replay/traffic.ts'

export const NOTE_HEADER = 'x-tapline-note'
/** The longest wait for a body to arrive. If the app never reads the body, the browser may never report its arrival. */
const ARRIVAL_MS = 250

function corsHeaders(request: Request): Record<string, string> {
  const { origin } = request.headers()
  return origin ? { 'access-control-allow-origin': origin, 'access-control-allow-credentials': 'true' } : {}
}

export function allowPreflight(route: Route): Promise<void> {
  const asked = route.request().headers()
  const headers = {
    ...corsHeaders(route.request()),
    'access-control-allow-methods': asked['access-control-request-method'] ?? '',
    'access-control-allow-headers': asked['access-control-request-headers'] ?? '',
  }
  return route.fulfill({ status: 204, headers })
}

export function respond(route: Route, head: Head, body: Body, note: Note): Promise<void> {
  const headers = { ...head.headers }
  if (note.finalUrl || note.body) headers[NOTE_HEADER] = encodeURIComponent(JSON.stringify(note))
  const cors = corsHeaders(route.request())
  if (Object.keys(cors).length > 0) cors['access-control-expose-headers'] = Object.keys(headers).join()
  return route.fulfill({
    status: head.status,
    headers: { ...headers, ...cors },
    body: 'text' in body ? Buffer.from(body.text) : Buffer.from(body.base64, 'base64'),
  })
}

/** Always redirects as a GET, since no route intercepts the request that follows a redirect. */
export function redirect(route: Route, url: URL, engine: string | undefined): Promise<void> {
  if (engine !== 'webkit') return route.fulfill({ status: 303, headers: { location: url.href } })
  // Playwright cannot fulfil a route with a redirect in WebKit, so use a meta refresh.
  const address = url.href.replace(/[&"<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)
  const body = `<meta http-equiv="refresh" content="0;url=${address}">`
  return route.fulfill({ contentType: 'text/html', body })
}

export async function arrivalOf(request: Request): Promise<void> {
  const finished = request.response().then((response) => response?.finished())
  await Promise.race([finished.catch(() => {}), sleep(ARRIVAL_MS, undefined, { ref: false })])
}

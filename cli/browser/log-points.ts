import type { BrowserContext, Route } from '@playwright/test'
import { createInstrumenter, mayHoldOwnCode } from '../../relay/instrument/instrumenter.ts'
import { logPointAdditions } from '../../relay/instrument/point-additions.ts'
import type { Recording } from '../../relay/store/recordings.ts'
import { loadState } from '../../relay/store/snapshot.ts'
import type { OwnAttempt } from '../attempt/own-attempt.ts'

/** The agent's browser goes round the proxy, so the scripts that hold a log point are changed here. */
export async function routeLogPoints(
  context: BrowserContext,
  session: Recording,
  origin: string,
  { journal, copies }: OwnAttempt,
): Promise<void> {
  const { logPoints = [] } = loadState(session)
  if (logPoints.length === 0) return
  const root = session.meta.root ?? process.cwd()
  const additions = logPointAdditions({ root, points: () => logPoints, journal })
  const instrumenter = createInstrumenter({ root, additions })

  async function readMap(reference: string, script: URL) {
    const url = new URL(reference, script)
    const response = url.origin === origin ? await context.request.get(url.href) : undefined
    return response?.ok() ? { text: await response.text(), urlPath: url.pathname } : undefined
  }

  async function change(route: Route): Promise<void> {
    const address = new URL(route.request().url())
    const url = address.pathname + address.search
    if (route.request().resourceType() !== 'script' || !mayHoldOwnCode(url)) return route.fallback()
    const response = await route.fetch({ maxRedirects: 0 })
    if (response.status() !== 200) return route.fulfill({ response })
    const { copy, changed } = await instrumenter.instrument({
      url,
      body: await response.body(),
      mapHeader: response.headers().sourcemap,
      readMap: (reference) => readMap(reference, address),
    })
    const body = additions.concerns?.(copy.files) ? changed : undefined
    copies.note(url, body && copy)
    await route.fulfill({ response, body })
  }

  // A request may still be under way as the browser closes.
  await context.route(
    (url) => url.origin === origin,
    (route) => change(route).catch(() => route.abort().catch(() => {})),
  )
}

import type { BrowserContext } from '@playwright/test'
import { isSafe, nameOf } from './kit/traffic/match.ts'

/** Collects the requests that change something, named like `POST /api/orders`. The set grows during the run. */
export function watchChanges(context: BrowserContext, origin: string): Set<string> {
  const changing = new Set<string>()
  context.on('request', (request) => {
    const url = new URL(request.url())
    const server = url.origin === origin ? '' : url.host
    const asked = {
      method: request.method(),
      server,
      path: url.pathname,
      body: request.postData() ?? undefined,
    }
    if (!isSafe(asked) && !/^\/__(?:tapline\/|nextjs)/.test(asked.path)) changing.add(nameOf(asked))
  })
  return changing
}

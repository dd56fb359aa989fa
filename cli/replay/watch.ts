/** What only the browser can tell of a run's requests. Each set grows during the run. */
import type { BrowserContext, Page, Request } from '@playwright/test'
import { failureName } from '../../relay/model/replay/judge.ts'
import { isSafe, nameOf } from './kit/traffic/match.ts'

const LOAD_TYPES = ['document', 'script', 'stylesheet']

/** No proxy sees this browser's files, and a page cannot tell its own status. */
export function watchLoads(page: Page, origin: string): Set<string> {
  const failed = new Set<string>()
  function note(request: Request, how: unknown): void {
    const isOwn = request.url().startsWith(`${origin}/`) && LOAD_TYPES.includes(request.resourceType())
    if (isOwn) failed.add(failureName(request.url(), how))
  }
  page.on('response', (response) => response.status() >= 400 && note(response.request(), response.status()))
  page.on('requestfailed', (request) => {
    // The others were called off, as when the page is left.
    if (/ERR_(?:FAILED|CONNECTION|EMPTY)|refused/i.test(request.failure()?.errorText ?? ''))
      note(request, 'no answer')
  })
  return failed
}

/** The requests that change something, as `POST /api/orders`. */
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

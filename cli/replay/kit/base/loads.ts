import type { Page, Request } from '@playwright/test'

export interface FailedLoad {
  url: string
  /** The response's status, or 'no answer'. */
  how: number | string
}

const LOAD_TYPES = ['document', 'script', 'stylesheet']

/** Collects the app's own files that failed to load, which a page cannot always detect. The list grows during the run. */
export function watchLoads(page: Page, origin: string): FailedLoad[] {
  const failed: FailedLoad[] = []
  function note(request: Request, how: FailedLoad['how']): void {
    const url = request.url()
    if (url.startsWith(`${origin}/`) && LOAD_TYPES.includes(request.resourceType())) failed.push({ url, how })
  }
  page.on('response', (response) => response.status() >= 400 && note(response.request(), response.status()))
  page.on('requestfailed', (request) => {
    // Other failures are cancellations, as when the browser leaves the page.
    if (/ERR_(?:FAILED|CONNECTION|EMPTY)|refused/i.test(request.failure()?.errorText ?? ''))
      note(request, 'no answer')
  })
  return failed
}

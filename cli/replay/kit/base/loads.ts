import type { Page, Request } from '@playwright/test'

export interface FailedLoad {
  url: string
  /** Its status, or that it had no answer. */
  how: number | string
}

const LOAD_TYPES = ['document', 'script', 'stylesheet']

/** The app's own files that did not load, which a page cannot always tell. The list grows during the run. */
export function watchLoads(page: Page, origin: string): FailedLoad[] {
  const failed: FailedLoad[] = []
  function note(request: Request, how: FailedLoad['how']): void {
    const url = request.url()
    if (url.startsWith(`${origin}/`) && LOAD_TYPES.includes(request.resourceType())) failed.push({ url, how })
  }
  page.on('response', (response) => response.status() >= 400 && note(response.request(), response.status()))
  page.on('requestfailed', (request) => {
    // The others were called off, as when the page is left.
    if (/ERR_(?:FAILED|CONNECTION|EMPTY)|refused/i.test(request.failure()?.errorText ?? ''))
      note(request, 'no answer')
  })
  return failed
}

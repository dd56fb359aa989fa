import type { APIResponse, Route } from '@playwright/test'

/** Fulfils a route with a new body, dropping the response headers that described the old body. */
export function fulfillWithBody(route: Route, response: APIResponse, body: Buffer | string): Promise<void> {
  const { 'content-length': _length, 'content-encoding': _encoding, ...headers } = response.headers()
  return route.fulfill({ response, headers, body })
}

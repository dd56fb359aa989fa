import type { APIResponse, Route } from '@playwright/test'

/** Passes a response on with another body, and without the headers that described the old one. */
export function fulfillWithBody(route: Route, response: APIResponse, body: Buffer | string): Promise<void> {
  const { 'content-length': _length, 'content-encoding': _encoding, ...headers } = response.headers()
  return route.fulfill({ response, headers, body })
}

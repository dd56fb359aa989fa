/** Responses that come from the real server, but are delivered when the phone got its recorded response. */
import type { Route } from '@playwright/test'
import type { Choice } from './choice.ts'
import type { InTurn } from './order.ts'
import { arrivalOf } from './replies.ts'

export function giveLive(route: Route, choice: Choice, inTurn: InTurn): Promise<void> {
  const fetching = route.fetch({ maxRedirects: 0, timeout: 0 }).catch(() => undefined)
  async function giveFetched(): Promise<void> {
    const response = await fetching
    await (response ? route.fulfill({ response }) : route.abort())
    await arrivalOf(route.request())
  }
  return inTurn(choice, giveFetched, fetching)
}

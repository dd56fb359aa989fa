import { observeConsole } from '../core/console.ts'
import type { Probe } from '../core/probe.ts'
import { trackRequests } from '../core/requests.ts'
import { observeErrors } from './errors.ts'
import { observeInput } from './input.ts'
import { observeLifecycle } from './lifecycle.ts'
import { observeNavigation } from './navigation.ts'
import { observeFetch } from './network/fetch.ts'
import { observeStreams } from './network/streams.ts'
import { observeXhr } from './network/xhr.ts'
import { observeTouches } from './touch.ts'

/** Starts each observer of the page, and then `last`. */
export function observePage(probe: Probe, last: () => unknown): void {
  const begin = trackRequests(probe)
  const parts = [
    () => observeNavigation(probe),
    () => observeLifecycle(probe),
    () => observeConsole(console, probe),
    () => observeErrors(probe),
    () => observeFetch(probe, begin),
    () => observeXhr(probe, begin),
    () => observeStreams(probe),
    () => observeTouches(probe),
    () => observeInput(probe),
    last,
  ]
  // One part that an old browser cannot run must not cost the others.
  for (const part of parts) probe.guard(part)()
}

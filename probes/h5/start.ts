import { observeConsole } from '../core/console.ts'
import { type Log, type Probe, startProbe } from '../core/probe.ts'
import { trackRequests } from '../core/requests.ts'
import type { Settings } from '../core/wire.ts'
import { obeyCommands, type Relay } from './commands.ts'
import { describeDevice } from './device.ts'
import { observeErrors } from './errors.ts'
import { observeInput } from './input.ts'
import { observeLifecycle } from './lifecycle.ts'
import { observeNavigation } from './navigation.ts'
import { observeFetch } from './network/fetch.ts'
import { observeStreams } from './network/streams.ts'
import { observeXhr } from './network/xhr.ts'
import { createPlatform } from './platform.ts'
import { observeTouches } from './touch.ts'
import { createTransport } from './transport.ts'
import { showIndicator } from './ui/indicator.ts'
import type { Extension } from './ui/panel.ts'

export const page = (typeof window === 'undefined' ? {} : window) as { tapline?: { log: Log } }

/** Starts the probe in this page, unless a copy is running already. */
export function start(relay: Relay, settings: Partial<Settings>, extend?: (probe: Probe) => Extension): void {
  if (page.tapline && 'log' in page.tapline) return
  const info = describeDevice()
  const { transport, post } = createTransport(relay)
  const probe = startProbe(createPlatform(transport, info), relay.url.split('/').pop() as string, settings)
  page.tapline = { log: probe.log }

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
    () => info.frame || showIndicator(probe, info, obeyCommands(probe, post, relay), extend && extend(probe)),
  ]
  // One part that an old browser cannot run must not cost the others.
  for (const part of parts) probe.guard(part)()
}

import { type Log, type Probe, startProbe } from '../core/probe.ts'
import type { Settings } from '../core/wire.ts'
import { obeyCommands, type Relay } from './commands.ts'
import { describeDevice } from './device.ts'
import { observePage } from './observe.ts'
import { createPlatform } from './platform.ts'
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

  observePage(
    probe,
    () => info.frame || showIndicator(probe, info, obeyCommands(probe, post, relay), extend && extend(probe)),
  )
}

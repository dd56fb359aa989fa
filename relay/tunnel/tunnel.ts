import type { Exposure } from '../config.ts'
import { errorMessage, TaplineError } from '../errors.ts'
import type { TunnelContext, TunnelSubject } from './context.ts'
import { lanStatus } from './lan.ts'
import { watchOwnOrigin } from './own-origin.ts'
import { createRedactor } from './redact.ts'
import { type Overrides, settingsFrom } from './settings.ts'
import type { TunnelStatus } from './status.ts'
import { superviseQuickTunnel } from './supervisor.ts'

export interface TunnelOptions extends TunnelSubject {
  exposure: Exposure
  /** These must never appear in the saved log or in a status. */
  secrets: string[]
  /** Called for each change after the first status, and never after `stop`. */
  onChange(status: TunnelStatus): void
}

export interface Tunnel {
  status(): TunnelStatus
  /** The loopback ports that cloudflared listens on, which serve its config to anyone. */
  ports(): number[]
  /** Resolves once no cloudflared is left. Close the device listener's sockets first, or it takes 2 s. */
  stop(): Promise<void>
}

/** Gives the device listener an address. Returns at once; failures arrive as a status. */
export function openTunnel(options: TunnelOptions, overrides: Overrides = {}): Tunnel {
  const { exposure, port } = options
  switch (exposure.mode) {
    case 'loopback':
      return fixed({ state: 'off', origin: `http://127.0.0.1:${port}` })
    case 'lan':
      return fixed(lanStatus(port))
    case 'origin':
      return watched(options, overrides, (context) => watchOwnOrigin(exposure.origin, context))
    case 'quick':
      return watched(options, overrides, (context) => superviseQuickTunnel(exposure.cloudflared, context))
  }
}

function fixed(status: TunnelStatus): Tunnel {
  return { status: () => status, ports: () => [], stop: async () => {} }
}

function watched(
  { port, check, folder, secrets, onChange }: TunnelOptions,
  overrides: Overrides,
  watch: (context: TunnelContext) => Promise<never>,
): Tunnel {
  const stopping = new AbortController()
  const { signal } = stopping
  const redact = createRedactor(secrets)
  const ports = new Set<number>()
  let status: TunnelStatus = { state: 'starting' }

  function report(next: TunnelStatus): void {
    if (next.reason) next = { ...next, reason: redact(next.reason) }
    if (signal.aborted || JSON.stringify(next) === JSON.stringify(status)) return
    status = next
    onChange(status)
  }

  // Deferred, so that the caller has the `Tunnel` object before the first `onChange`.
  const finished = Promise.resolve()
    .then(() => watch({ ...settingsFrom(overrides), port, check, folder, signal, redact, report, ports }))
    .catch((error) => report(failedStatus(error)))

  return {
    status: () => status,
    ports: () => [...ports],
    async stop() {
      stopping.abort()
      status = { state: 'off' }
      await finished
    },
  }
}

function failedStatus(error: unknown): TunnelStatus {
  const { code, hint } =
    error instanceof TaplineError
      ? error
      : { code: 'tunnel_failed', hint: 'Run `tapline restart`, or start with --lan.' }
  return { state: 'failed', code, reason: errorMessage(error), hint }
}

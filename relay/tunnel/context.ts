import type { TunnelSettings } from './settings.ts'
import type { TunnelStatus } from './status.ts'

/** The local server that needs a public address. */
export interface TunnelSubject {
  /** The device listener. */
  port: number
  /** `GET <origin><path>` has reached this relay only if the body contains the nonce. The path holds a secret. */
  check: { path: string; nonce: string }
  /** A private folder that exists, for cloudflared's config, pid and log files. */
  folder: string
}

/** The context of the loops that keep an address working. Those loops end only by throwing. */
export interface TunnelContext extends TunnelSettings, TunnelSubject {
  signal: AbortSignal
  redact(text: string): string
  report(status: TunnelStatus): void
  ports: Set<number>
}

import type { KeyValueStore } from '../../core/platform.ts'
import type { Probe } from '../../core/probe.ts'
import type { DeviceInfo } from '../../core/wire.ts'

/** What the badge and the card need of the running probe. */
export interface CardHost {
  probe: Probe
  info: DeviceInfo
  storage: KeyValueStore
  relay: { url: string; remember?(url: string): void }
  /** Sends a request that is not recorded. */
  send(method: 'GET', url: string, body: null, done: (reply?: string) => void): void
}

import { startDeepLane } from '../core/deep/lane.ts'
import type { ProbeModule } from '../core/kernel.ts'
import type { KeyValueStore } from '../core/platform.ts'
import type { Probe } from '../core/probe.ts'
import type { RelayClient } from './relay-client.ts'
import type { Host } from './vendors.ts'

/** Sends the deep record. A host may kill a hidden app without warning, so hiding counts as leaving. */
export function deepLaneModule(
  probe: Probe,
  host: Host,
  relay: RelayClient,
  storage: KeyValueStore,
): ProbeModule {
  function start(): void {
    let isHidden = false
    const lane = startDeepLane(probe, {
      storage,
      post: (body, done) => relay.post('/deep', body, done),
      isInBackground: () => isHidden,
    })
    host.onAppHide?.(
      probe.guard(() => {
        isHidden = true
        lane.leave()
      }),
    )
    host.onAppShow?.(() => {
      isHidden = false
    })
  }
  return { records: ['deep'], start }
}

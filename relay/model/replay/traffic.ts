import type { Traffic } from '../../../probes/core/replay/traffic.ts'
import type { Need } from '../base/replay-data.ts'
import type { ReplaySource, Restored } from './source.ts'

export function trafficOf(_source: ReplaySource): Restored<Traffic> {
  return { part: { exchanges: [] }, caveats: [] }
}

export function trafficDifferences(_traffic: Traffic): Need[] {
  return []
}

export function trafficWithout(traffic: Traffic, _removed: Need[]): Traffic {
  return traffic
}

import type { Traffic } from '../../../probes/core/replay/traffic.ts'
import type { Stage } from './stage.ts'

/** The requests that had no recorded answer, each once, as `POST /api/orders`. It grows during the run. */
export interface Unanswered {
  /** These were safe, and went to the dev server. */
  passedOn: string[]
  /** These would have changed something, or gone to another server. */
  unsent: string[]
}

/** Answers the page's requests from the recording. Its scripts run before the probe's. */
export async function serveTraffic(_stage: Stage, _traffic: Traffic): Promise<Unanswered> {
  return { passedOn: [], unsent: [] }
}

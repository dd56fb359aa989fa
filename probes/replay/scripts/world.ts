/** Makes a page, a frame or a worker like the phone's. In a page it runs after Tapline's probe. */
import type { DeviceScript } from '../../core/replay/world.ts'
import { restoreChance } from '../world/chance.ts'
import { restoreClock } from '../world/clock.ts'
import { defineValue, realm } from '../world/override.ts'
import { arrivalSoFar } from '../world/progress.ts'
import { removeBuiltIns, restoreSettings } from '../world/settings.ts'
import { rewriteStyles, setRootSize } from '../world/styles.ts'
import { clockFromParent, passOnToWorkers } from '../world/workers.ts'

declare const given: DeviceScript

/** Prevents a second start. A worker may get this script twice, and a page may load a worker's script. */
const RESTORED = Symbol.for('tapline.replay.world')

function restore({ settings, lacks, aheadMs, styleRules = [], rootPercent, prelude }: DeviceScript): void {
  const arrival = arrivalSoFar()
  const ahead = restoreClock(arrival?.aheadMs ?? clockFromParent() ?? aheadMs, arrival?.keepClock)
  if (arrival?.load?.chance) restoreChance(arrival.load.chance)
  restoreSettings(settings)
  if (prelude) passOnToWorkers(ahead, prelude)
  if (styleRules.length > 0) rewriteStyles(styleRules)
  if (rootPercent) setRootSize(rootPercent)
  removeBuiltIns(lacks)
}

if (!realm[RESTORED]) {
  defineValue(realm, RESTORED, true)
  restore(given)
}

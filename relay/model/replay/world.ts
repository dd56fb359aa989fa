import type { World } from '../../../probes/core/replay/world.ts'
import type { Need } from '../base/replay-data.ts'
import type { ReplaySource, Restored } from './source.ts'

export function worldOf({ phone: { info } }: ReplaySource): Restored<World> {
  const [width = 390, height = 844] = (info.settings as { viewport?: number[] } | undefined)?.viewport ?? []
  return { part: { viewport: { width, height }, hasTouch: info.touch === true }, caveats: [] }
}

export function worldDifferences(_world: World): Need[] {
  return []
}

export function worldWithout(world: World, _removed: Need[]): World {
  return world
}

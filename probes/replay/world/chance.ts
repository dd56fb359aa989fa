import type { Chance } from '../../core/replay/world.ts'
import { seededRandom } from '../../core/seeded-random.ts'
import { overrideMethod } from './override.ts'

export function restoreChance({ seed, uuids }: Chance): void {
  if (seed) overrideMethod(Math, 'random', seededRandom(seed))
  overrideMethod(Crypto.prototype, 'randomUUID', (original) => {
    const start = uuids.shift() ?? ''
    return start + String(original()).slice(start.length)
  })
}

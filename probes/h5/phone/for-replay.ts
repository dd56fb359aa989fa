/** Records the facts that a replay needs, and that can be observed only from before the app's first line. */
import type { Kernel } from '../../core/kernel.ts'
import { intercept } from '../../core/patch.ts'
import { seededRandom } from '../../core/seeded-random.ts'
import type { Json } from '../../core/wire.ts'

const LINE_BYTES = 200
const MAX_UUIDS = 500

export function noteForReplay({ deep, patch }: Kernel): void {
  if (!deep.isRecording()) return
  const note = (name: string, data: Json): void =>
    deep.add({ kind: 'replay', name, bytes: LINE_BYTES, isBase: true, data: () => data })

  // `getRandomValues` is never recorded or replaced, since keys are made from it.
  const seed = Array.from(crypto.getRandomValues(new Uint32Array(4)))
  const random = seededRandom(seed)
  let isSeedNoted = false
  intercept(Math, 'random', {
    apply() {
      if (!isSeedNoted) note('seed', seed)
      isSeedNoted ||= deep.isRecording()
      return random()
    },
  })

  // Record only a UUID's start, by which ids are sorted and displayed. A whole UUID may serve as a token.
  let uuids = 0
  patch(Crypto.prototype, 'randomUUID', () => (uuid) => {
    if (uuids++ < MAX_UUIDS) note('uuid', uuid.slice(0, 8))
  })

  // The IndexedDB snapshot is taken later, so it cannot show that this page created or upgraded a database.
  patch(window.IDBFactory?.prototype, 'open', () => (request: IDBOpenDBRequest) => {
    request.addEventListener('upgradeneeded', ({ oldVersion }) => {
      const { name } = request.result
      if (name !== 'tapline') note('upgrade', [name, oldVersion])
    })
  })
}

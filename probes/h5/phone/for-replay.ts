/** What a replay needs of the phone, and can learn only from before the app's first line. */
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

  // Only the start, by which ids are sorted and shown. A whole one may serve as a token.
  let uuids = 0
  patch(Crypto.prototype, 'randomUUID', () => (uuid) => {
    if (uuids++ < MAX_UUIDS) note('uuid', uuid.slice(0, 8))
  })

  // IndexedDB's snapshot comes later, and does not show that this page made or changed a database.
  patch(window.IDBFactory?.prototype, 'open', () => (request: IDBOpenDBRequest) => {
    request.addEventListener('upgradeneeded', ({ oldVersion }) => {
      const { name } = request.result
      if (name !== 'tapline') note('upgrade', [name, oldVersion])
    })
  })
}

/**
 * The part of the stored-data recorder that must run before the app.
 * It buffers uses, which the deferred script records.
 */
import { takeText } from '../../core/arguments.ts'
import { callSite } from '../../core/call-site.ts'
import type { Kernel } from '../../core/kernel.ts'
import type { Call, Observer } from '../../core/patch.ts'
import { createAreaReader, type RawAreas } from './areas.ts'

/** One call of a method of Web Storage or IndexedDB. `get` and `set` with no `IDB` receiver are `document.cookie`. */
export interface Use extends Call {
  method: string
  t: number
  stack?: string
  /** Missing if the call threw. */
  result?: unknown
}

export interface StoredWatch {
  readAreas(): RawAreas
  /** The stored data before the app ran. Undefined under `--light` and during a pause. */
  snapshot: RawAreas | undefined
  /** The buffered uses. Once there are `MAX_EARLY_USES`, later ones are dropped. */
  early: Use[]
  /** Called before each use. The deferred script replaces this function. */
  onUse(use: Use): ReturnType<Observer>
  onUnrecorded?(call: Call): void
}

export const MAX_EARLY_USES = 2000
const METHODS = 'getItem setItem removeItem clear get set getAll openCursor put add delete update'

export function watchStoredData({ deep, clock, patch }: Kernel): StoredWatch {
  const readAreas = createAreaReader()
  const watch: StoredWatch = {
    readAreas,
    snapshot: deep.isRecording() ? readAreas() : undefined,
    early: [],
    onUse(use) {
      if (watch.early.length >= MAX_EARLY_USES) return undefined
      use.stack = callSite(use.wrapper)
      watch.early.push(use)
      return (result) => {
        use.result = result
      }
    },
  }

  function observe(owner: object | undefined, takesText?: boolean): void {
    for (const method of METHODS.split(' ')) {
      patch(owner, method, (call) => {
        if (takesText && /^tapline[:_]/.test(`${takeText(call.args, 0)}`)) return
        if (!deep.isRecording()) return watch.onUnrecorded?.(call)
        if (method === 'setItem') takeText(call.args, 1)
        return watch.onUse(Object.assign(call, { method, t: clock.now() }))
      })
    }
  }

  observe(Storage.prototype, true)
  for (const type of [window.IDBObjectStore, window.IDBIndex, window.IDBCursor])
    if (type) observe(type.prototype)
  const cookie = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie')
  observe(cookie, true)
  if (cookie?.configurable) Object.defineProperty(Document.prototype, 'cookie', cookie)
  return watch
}

import type { DeviceInfo, WireEvent } from '../../probes/core/wire.ts'
import type { Located } from '../model/base/envelope.ts'
import { fieldsOf } from '../model/base/json.ts'
import { isMiniProgram } from '../model/base/mini-programs.ts'
import { isErrorLevel } from '../model/kinds/console.ts'
import type { Locator } from '../sources/locator.ts'
import type { Sought } from '../sources/written-calls.ts'

type Locatable = Pick<WireEvent, 'name' | 'data' | 'stack'> & { kind: string }

export interface Arrival<Event = WireEvent> {
  event: Event
  /** On the relay's clock. */
  at: number
  located: Located
}

/**
 * Identical stacks this close in time share one lookup. A loop logs from the same place many times, and no
 * script is replaced this quickly.
 */
const SAME_SCRIPT_MS = 50

const STORAGE_APIS = new Map([
  ['read', ['getStorage', 'batchGetStorage']],
  ['write', ['setStorage', 'batchSetStorage']],
  ['remove', ['removeStorage']],
])

function soughtFor({ kind, name, data }: Locatable): Sought | undefined {
  if (kind === 'probe') return { probe: name }
  if (kind === 'network') return { apis: [name] }
  const { key, args } = fieldsOf(data)
  if (kind === 'api') return { apis: [name], lacksUrl: !('url' in fieldsOf(args)) }
  const apis = STORAGE_APIS.get(name)?.flatMap((api) => [api, `${api}Sync`])
  return kind === 'storage' && apis && typeof key === 'string' ? { apis, key, lacksUrl: true } : undefined
}

/** Fills in each arrival's source location. Returns promises only for the scripts that are not cached. */
export function locateAll(
  locate: Locator['locate'],
  arrivals: Arrival<Locatable>[],
  loadedAt: number,
  info?: DeviceInfo,
): Promise<unknown>[] {
  const recent = new Map<string, Arrival<Locatable>>()
  const reads: Promise<unknown>[] = []
  for (const arrival of arrivals) {
    const { event, at } = arrival
    const { stack } = event
    if (!stack) continue
    const detail = event.kind === 'error' || (event.kind === 'console' && isErrorLevel(event.name))
    const sought = isMiniProgram(info) ? soughtFor(event) : undefined
    const place = sought ? stack + JSON.stringify(sought) : stack
    const earlier = detail ? undefined : recent.get(place)
    if (earlier && Math.abs(at - earlier.at) < SAME_SCRIPT_MS) {
      arrival.located = earlier.located
      continue
    }
    if (!detail) recent.set(place, arrival)
    const { message } = fieldsOf(event.data)
    const found = locate({
      stack,
      message: typeof message === 'string' ? message : undefined,
      at,
      loadedAt,
      detail,
      info,
      sought,
    })
    if (found instanceof Promise) reads.push(found.then((located) => Object.assign(arrival.located, located)))
    else arrival.located = found
  }
  return reads
}

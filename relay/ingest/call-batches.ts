/** Turns a batch of a page's call trace into a body that can be read with no relay. */
import * as z from 'zod'
import type { SiteId } from '../../probes/core/calls-wire.ts'
import type { Json } from '../../probes/core/wire.ts'
import type { Site, StoredBatch } from '../model/base/trace-data.ts'
import type { TracedScript } from '../model/base/traced-script.ts'
import { count, time } from './messages.ts'

const siteId = z.tuple([z.string(), count])
const value = z.custom<Json>().optional()

const wireBatch = z.object({
  loaded: z.array(z.string()),
  calls: z.array(
    z.object({
      id: count,
      end: count.optional(),
      parent: count.optional(),
      site: siteId,
      t: time,
      ms: z.number().optional(),
      args: value,
      isLate: z.boolean().optional(),
      returned: value,
      threw: value,
      event: z.string().max(100).optional(),
      isAsync: z.boolean().optional(),
      waiting: z.object({ site: count.optional(), ms: z.number() }).optional(),
    }),
  ),
  catches: z.array(z.object({ id: count, parent: count.optional(), site: siteId, t: time, error: value })),
  stalls: z.array(
    z.object({
      t: time,
      ms: z.number(),
      functions: z.array(z.object({ site: siteId, count, timed: count, ms: z.number() })),
    }),
  ),
  counts: z.array(z.tuple([z.string(), count, count])),
  registrations: z
    .array(
      z.object({
        key: z.string(),
        names: z.array(z.string()),
        stack: z.string().optional(),
        path: z.string().optional(),
      }),
    )
    .optional(),
})
export type WireBatch = z.infer<typeof wireBatch>

export interface Placing {
  scriptOf(key: string): TracedScript | undefined
  /** Added to the device's times to put them on the relay's clock. */
  shift: number
  /** When the probe closed the batch, on the relay's clock. */
  endedAt: number
}

export interface PlacedBatch {
  batch: StoredBatch
  /** For each of the batch's sites, the key of the script that contains it. */
  keys: string[]
  unplaced: number
}

export function parseBatch(body: unknown): WireBatch | undefined {
  return wireBatch.safeParse(body).data
}

export function placeBatch(wire: WireBatch, { scriptOf, shift, endedAt }: Placing): PlacedBatch {
  const sites: Site[] = []
  const keys: string[] = []
  const indexes = new Map<string, number | undefined>()
  const onRelayClock = (t: number): number => Math.round(t + shift)

  function indexOf([key, number]: SiteId): number | undefined {
    const id = `${key} ${number}`
    if (indexes.has(id)) return indexes.get(id)
    const found = scriptOf(key)?.sites[number]
    indexes.set(id, found ? sites.length : undefined)
    if (!found) return undefined
    const { name, loc, endLine, mayRethrow } = found
    keys.push(key)
    return sites.push({ name, loc, endLine, mayRethrow }) - 1
  }

  function withSites<Item extends { site: SiteId }>(
    items: Item[],
  ): (Omit<Item, 'site'> & { site: number })[] {
    return items.flatMap((item) => {
      const site = indexOf(item.site)
      return site === undefined ? [] : { ...item, site }
    })
  }

  const calls = wire.calls.map(({ t, waiting, parent, ...call }) => ({
    ...call,
    // A call begins after the call that caused it, so the calls always form a tree.
    parent: parent !== undefined && parent < call.id ? parent : undefined,
    at: onRelayClock(t),
    waiting: waiting && {
      site: waiting.site === undefined ? undefined : indexOf([call.site[0], waiting.site]),
      ms: Math.round(waiting.ms),
      since: Math.max(onRelayClock(t), Math.round(endedAt - waiting.ms)),
    },
  }))
  const counts = wire.counts.map(([key, number, count]) => ({ site: [key, number] as SiteId, count }))
  const batch = {
    sites,
    loaded: [...new Set(wire.loaded)].flatMap((key) => filesOf(scriptOf(key))),
    calls: withSites(calls),
    catches: withSites(wire.catches.map(({ t, ...rest }) => ({ ...rest, at: onRelayClock(t) }))),
    stalls: wire.stalls.map(({ t, ms, functions }) => ({
      at: onRelayClock(t),
      ms,
      functions: withSites(functions),
    })),
    counts: withSites(counts),
  }
  return { batch, keys, unplaced: totalOf(counts) - totalOf(batch.counts) }
}

export function totalOf(counts: { count: number }[]): number {
  return counts.reduce((sum, { count }) => sum + count, 0)
}

function filesOf(script: TracedScript | undefined): StoredBatch['loaded'] {
  const lines = new Map<string, number[]>(script?.files.map((file) => [file, []]))
  for (const site of script?.sites ?? [])
    if (site?.type === 'function') lines.get(site.loc.file)?.push(site.loc.line)
  return [...lines].map(([file, lines]) => ({ file, lines }))
}

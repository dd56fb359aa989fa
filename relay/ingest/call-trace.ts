import type { DeviceInfo } from '../../probes/core/wire.ts'
/** Reads each batch of a call trace as it arrives: locates its calls in the source, and finds suspicious ones. */

import type { DeepWireEvent } from '../../probes/core/deep-wire.ts'
import type { Masker } from '../../probes/core/mask.ts'
import { pageOf } from '../model/base/envelope.ts'
import { fieldsOf } from '../model/base/json.ts'
import type { Site, StoredBatch } from '../model/base/trace-data.ts'
import type { TracedScript } from '../model/base/traced-script.ts'
import { type Found, findingsIn, newPage, type PageSoFar } from '../model/calls/findings.ts'
import { CLOCK_SLACK_MS, isReported } from '../model/calls/standing.ts'
import type { Line, LineOf } from '../model/line.ts'
import { maskSource } from '../project/mask-source.ts'
import { readInside, type TextFile } from '../sources/files.ts'
import type { Locator } from '../sources/locator.ts'
import { readLinesBackwards } from '../store/reader.ts'
import type { Recording } from '../store/recordings.ts'
import { type PlacedBatch, parseBatch, placeBatch, totalOf } from './call-batches.ts'
import { placeRegistration } from './call-methods.ts'

export interface TraceReaderOptions {
  recording: Recording
  masker: Masker
  tracedScript(key: string): TracedScript | undefined
  /** Maps the stack at which a mini program registered its methods to the source. */
  locate?: Locator['locate']
}

/** The page that sent a batch. `startedAt` is on the relay's clock. */
export interface Sender {
  key: string
  startedAt: number
  info?: DeviceInfo
}

export interface ReadBatch {
  data: LineOf<'trace'>['data']
  body: StoredBatch
  worker: string | undefined
  /** Call this once for each batch, in order, because it updates what is known about the page. */
  findings(): Found[]
}

export type ReadTrace = (event: DeepWireEvent, at: number, sender: Sender) => Promise<ReadBatch | undefined>

interface Page extends PageSoFar {
  /** The earliest time at which each of the page's scripts can have begun to run. */
  loadedAt: Map<string, number>
  /** A mini program's methods, by the key of their registration. */
  registered: Map<string, TracedScript>
}

const MAX_PAGES = 200
const CODE = { lines: 24, characters: 200 }
const MAX_LINES_SEARCHED = 5000

/** The reader returns undefined for a body that is not a batch. */
export function createTraceReader({
  recording,
  masker,
  tracedScript,
  locate,
}: TraceReaderOptions): ReadTrace {
  const pages = new Map<string, Page>()

  function pageFor(key: string, startedAt: number): Page {
    const page = pages.get(key) ?? { ...newPage(startedAt), loadedAt: new Map(), registered: new Map() }
    pages.delete(key)
    pages.set(key, page)
    if (pages.size > MAX_PAGES) pages.delete(pages.keys().next().value as string)
    return page
  }

  /** Quote source only from a file that has not changed since the page loaded it. */
  async function addCode({ batch, keys }: PlacedBatch, loadedAt: (key: string) => number): Promise<void> {
    const { root } = recording.meta
    if (!root) return
    const { sites, calls, catches, stalls } = batch
    const shown = [...calls, ...calls.flatMap(({ waiting }) => waiting ?? []), ...catches]
    const indexes = new Set(
      [...shown, ...stalls.flatMap(({ functions }) => functions)].flatMap(({ site }) => site ?? []),
    )
    const files = new Map<string, (TextFile & { lines: string[] }) | undefined>()
    for (const index of indexes) {
      const site = sites[index] as Site
      const { file: path, line } = site.loc
      if (!files.has(path)) {
        const read = await readInside(root, path)
        files.set(path, read && { ...read, lines: read.text.split(/\r\n?|\n/) })
      }
      const file = files.get(path)
      if (!file || file.modifiedAt > loadedAt(keys[index] as string)) continue
      const own = file.lines.slice(line - 1, Math.min(site.endLine, line - 1 + CODE.lines))
      const masked = maskSource(own.map((text) => text.slice(0, CODE.characters * 10)).join('\n'), masker)
      site.code = { firstLine: line, lines: masked.split('\n').map((text) => text.slice(0, CODE.characters)) }
    }
  }

  /**
   * Returns the page's lines since `at`.
   * They are already in the log, since a page sends its ordinary events before its deep record.
   */
  function linesSince(at: number, sender: Sender): Line[] {
    const lines: Line[] = []
    let searched = 0
    for (const line of readLinesBackwards(recording.logFile)) {
      if (Date.parse(line.ts) < at - CLOCK_SLACK_MS || ++searched > MAX_LINES_SEARCHED) break
      if (pageOf(line) === sender.key) lines.push(line)
    }
    return lines
  }

  function unreported(found: Found[], at: number, sender: Sender): Found[] {
    const lines = found.some(({ name }) => name === 'swallowed') ? linesSince(at, sender) : []
    return found.filter((one) => one.name !== 'swallowed' || !isReported(one, lines))
  }

  return async (event, at, sender) => {
    const wire = parseBatch(event.body)
    if (!wire) return undefined
    const named = fieldsOf(event.data).worker
    const worker = typeof named === 'string' ? named : undefined
    const page = pageFor(`${sender.key} ${worker ?? ''}`, sender.startedAt)
    const endedAt = at + (event.ms ?? 0)
    for (const key of wire.loaded) page.loadedAt.set(key, at)
    const { root } = recording.meta
    for (const one of wire.registrations ?? []) {
      if (!root || page.registered.get(one.key)?.sites.length === one.names.length) continue
      const query = {
        stack: one.stack ?? '',
        at,
        loadedAt: sender.startedAt,
        detail: true,
        info: sender.info,
      }
      const { frames = [] } = (await locate?.(query)) ?? {}
      page.registered.set(one.key, await placeRegistration(one, frames, root))
    }
    const scriptOf = wire.registrations ? (key: string) => page.registered.get(key) : tracedScript
    const placed = placeBatch(wire, { scriptOf, shift: at - event.t, endedAt })
    await addCode(placed, (key) => page.loadedAt.get(key) ?? sender.startedAt)
    const { batch, unplaced } = placed
    const data = {
      calls: totalOf(batch.counts),
      described: batch.calls.length,
      loaded: batch.loaded.length || undefined,
      unplaced: unplaced || undefined,
      methodsOnly: wire.registrations ? true : undefined,
    }
    return { data, body: batch, worker, findings: () => unreported(findingsIn(batch, page), at, sender) }
  }
}

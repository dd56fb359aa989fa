import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import { type Load, MAX_LOADS } from '../../probes/core/loaded-wire.ts'
import type { Attempt } from '../model/attempt.ts'
import { streamKey } from '../model/base/envelope.ts'
import type { Copy, Loaded, LoadedPage } from '../model/base/loaded-data.ts'
import type { State, Stream } from '../model/state.ts'
import type { Traffic } from '../proxy/traffic.ts'
import { createProject } from '../sources/files.ts'
import { type Holdings, holdingsOf, isForeignUrl, pathOf, type Served } from '../sources/served-files.ts'
import { CLOCK_SKEW_MS } from '../sources/served-versions.ts'
import type { PageLoads } from './page-loads.ts'

const MAX_PAGES = 8
const MAX_FILES = 60
const MAX_UNNAMED_COPIES = 10

interface Sources {
  root: string
  traffic: Traffic
  pageLoads: PageLoads
}

/**
 * Combines what a phone's pages report loading with what the proxy sent.
 * Undefined if that does not show which code the phone had.
 */
export async function describeLoaded(
  attempt: Attempt,
  state: State,
  { root, traffic, pageLoads }: Sources,
): Promise<Loaded | undefined> {
  const device = attempt.answer?.device ?? attempt.tally.devices[0]
  if (!device) return undefined
  const streams = streamsOf(attempt, device, state).map((page) => ({ ...page, loads: pageLoads.of(page.id) }))
  const isUnknown = ({ loads }: (typeof streams)[number]) => !loads || loads.length >= MAX_LOADS
  if (streams.length === 0 || streams.some((page) => page.used && isUnknown(page))) return undefined

  const project = createProject(root)
  const holdings = new Map<string, Holdings>()
  async function holdingsAt(url: string, served: Served): Promise<Holdings> {
    const found = holdings.get(url) ?? (await holdingsOf(url, served, project))
    holdings.set(url, found)
    return found
  }
  async function copyOf(load: Load, served: Served): Promise<Copy> {
    const { lazy: _lazy, ...held } = await holdingsAt(load.url, served)
    return { ...held, ...timesOf(load, traffic.urls.get(load.url)?.times ?? []), from: load.from }
  }

  const pages: LoadedPage[] = []
  for (const { id, stream, used, loads: [document, ...loads] = [] } of streams) {
    if (!document) continue
    const copies: Copy[] = []
    for (const load of loads) {
      const served = traffic.urls.get(load.url) ?? guessServed(load.url)
      if (served && load.start <= (attempt.answer?.at ?? Infinity)) copies.push(await copyOf(load, served))
    }
    pages.push({
      stream: id,
      used,
      document: await copyOf(document, { type: 'page' }),
      copies,
      hotUpdatedAt: stream.hotUpdatedAt,
      requestedAt: stream.requestedAt && Math.min(stream.requestedAt, traffic.lastAnswerAt()),
    })
  }

  // A file counts as browser code if it was sent to any phone, or is imported on demand.
  for (const [url, served] of [...traffic.urls]) if (served.type !== 'page') await holdingsAt(url, served)
  const browserFiles = new Set([...holdings.values()].flatMap(({ files, lazy }) => [...files, ...lazy]))
  const { named, omittedUpTo } = await savedLast([...browserFiles], root)
  const inPages = new Set(
    pages.flatMap((page) => [page.document, ...page.copies].flatMap(({ files }) => files)),
  )
  const condensed = pages.map((page) => ({ ...page, copies: condense(page.copies, named) }))
  return {
    device,
    pages: condensed,
    edited: await editedSinceSent(condensed, attempt.answer?.at ?? Infinity, root),
    unloaded: [...named].filter((file) => !inPages.has(file)),
    omittedUpTo,
  }
}

/**
 * The pages that took part in the attempt.
 * A page that only closed during it, as on the attempt's own reload, does not count.
 */
function streamsOf(attempt: Attempt, device: string, { streams }: State) {
  const since = attempt.lookback?.since ?? attempt.openedAt
  const prefix = streamKey(device, '')
  const isUsed = ({ touchedAt = 0, away, lastAt }: Stream) => touchedAt >= since || (!away && lastAt >= since)
  return Object.entries(streams)
    .filter(([key]) => key.startsWith(prefix))
    .map(([key, stream]) => ({ id: key.slice(prefix.length), stream, used: isUsed(stream) }))
    .filter(({ stream, used }) => used || stream.freshAt >= since)
    .sort((a, b) => Number(b.used) - Number(a.used) || b.stream.lastAt - a.stream.lastAt)
    .slice(0, MAX_PAGES)
}

/** Guesses a file's type from its URL, for a copy that the phone cached before this relay started. */
function guessServed(url: string): Served | undefined {
  if (isForeignUrl(url)) return undefined
  if (pathOf(url).endsWith('.css')) return { type: 'style' }
  return /\.(?:[cm]?[jt]sx?|vue|svelte)$/.test(pathOf(url)) ? { type: 'script' } : undefined
}

/** Without a Server-Timing stamp, the page's copy could be any response sent by then, to any phone. */
function timesOf({ servedAt, start, end, from }: Load, times: number[]): Pick<Copy, 'earliest' | 'latest'> {
  if (servedAt) return { earliest: servedAt, latest: servedAt }
  const possible = times.filter((time) => time <= end + CLOCK_SKEW_MS)
  const during = from === 'network' ? possible.filter((time) => time >= start - CLOCK_SKEW_MS) : []
  const [nearest] = during.sort((a, b) => Math.abs(a - end) - Math.abs(b - end))
  return { earliest: nearest, latest: nearest ?? possible.at(-1) }
}

async function savedAt(root: string, file: string): Promise<number> {
  return (await stat(join(root, file)).catch(() => undefined))?.mtimeMs ?? 0
}

/** The files saved before the answer, but possibly after the page's copy was sent or built, so that copy may be stale. */
async function editedSinceSent(
  pages: LoadedPage[],
  answeredAt: number,
  root: string,
): Promise<Loaded['edited']> {
  const edited = new Map<string, number>()
  for (const { files, earliest = 0, builtAt = Infinity } of pages.flatMap((page) => [
    page.document,
    ...page.copies,
  ])) {
    for (const file of files) {
      const at = Math.floor(await savedAt(root, file))
      if (at > Math.min(earliest, builtAt) && at <= answeredAt) edited.set(file, at)
    }
  }
  return edited.size > 0 ? Array.from(edited, ([file, at]) => ({ file, savedAt: at })) : undefined
}

/** A fix is among the most recently saved files. Keeping only those stops the recording from growing with the app's size. */
async function savedLast(files: string[], root: string) {
  const saved = await Promise.all(files.map(async (file) => ({ file, at: await savedAt(root, file) })))
  saved.sort((a, b) => b.at - a.at)
  const firstOmitted = saved[MAX_FILES]
  return {
    named: new Set(saved.slice(0, MAX_FILES).map(({ file }) => file)),
    omittedUpTo: firstOmitted && Math.ceil(firstOmitted.at),
  }
}

/** Lists each file only under the last copy that held it. Of the copies that then list no file, keeps only the oldest. */
function condense(copies: Copy[], named: Set<string>): Copy[] {
  const left = new Set(named)
  const latestFirst = copies
    .toReversed()
    .map((copy) => ({ ...copy, files: copy.files.filter((file) => left.delete(file)), held: copy.files }))
  const isReplaced = (held: string[]) => held.length > 0 && held.every((file) => named.has(file))
  const age = ({ earliest = 0, builtAt = Infinity }: Copy) => Math.min(earliest, builtAt)
  const unnamed = (type: Copy['mayHold']) =>
    latestFirst
      .filter(({ files, held, mayHold }) => files.length === 0 && mayHold === type && !isReplaced(held))
      .sort((a, b) => age(a) - age(b))
      .slice(0, MAX_UNNAMED_COPIES)
  return [
    ...latestFirst.filter(({ files }) => files.length > 0),
    ...unnamed('script'),
    ...unnamed('style'),
  ].map(({ held: _held, ...copy }) => copy)
}

import { addressesIn, fileKey, keysInSheet } from '../model/film/addresses.ts'
import type { KeptFile } from '../model/film/film.ts'
import type { Line } from '../model/line.ts'
import { type Assets, createAssets } from '../proxy/assets.ts'
import { readBodyOf } from '../store/deep.ts'
import type { Writer } from '../store/writer.ts'

const MAX_NAMED = 20_000

interface Addresses {
  ownPorts(): number[]
  /** Where phones reach the proxy. */
  origins(): string[]
}

/** Stores each proxied file that a film refers to, so that the film plays without the dev server. */
export function keepFilmAssets(
  writer: Writer,
  { ownPorts, origins }: Addresses,
): Pick<Assets, 'note' | 'close'> {
  const { journal, recording } = writer
  /** Maps each file that a film refers to, to the URL of the page that uses it. */
  const named = new Map<string, string>()
  const storedBodies = new Map<string, string>()
  const pageOfStream = new Map<string | undefined, string>()
  let isClosed = false
  const assets = createAssets({ ownPorts, now: journal.now, onPassed: storeLater })

  function name(keys: string[], page: string): void {
    for (const key of keys) {
      if (named.has(key) || named.size >= MAX_NAMED) continue
      named.set(key, page)
      storeLater(key)
    }
  }

  async function store(url: string): Promise<void> {
    const page = named.get(url)
    const asset = page && (await assets.get(url))
    if (!asset || isClosed || writer.isFull()) return
    const { type, bytes, at } = asset
    const file: KeptFile =
      type === 'text/css'
        ? { type, text: new TextDecoder().decode(bytes) }
        : { type, base64: bytes.toString('base64') }
    const body = writer.saveBody(file)
    if (storedBodies.get(url) === body) return
    storedBodies.set(url, body)
    journal.append([{ kind: 'film', name: 'asset', at, data: { url }, body }])
    if ('text' in file) name(keysInSheet(file.text, url, page), page)
  }

  /** A file that cannot be stored is shown as missing. */
  function storeLater(url: string): void {
    store(url).catch(() => {})
  }

  function readNames(line: Line): void {
    if (line.kind !== 'film' || (line.name !== 'snapshot' && line.name !== 'changes')) return
    const addresses = [...addressesIn(readBodyOf(recording, line))]
    // The first URL in a snapshot is that of the page.
    if (line.name === 'snapshot' && addresses[0]) pageOfStream.set(line.stream, addresses[0])
    const page = pageOfStream.get(line.stream)
    // After a restart the page's URL is unknown, so resolve its addresses against every origin.
    for (const base of page ? [page] : origins()) {
      name(
        addresses.flatMap((address) => fileKey(address, base) ?? []),
        base,
      )
    }
  }

  const unsubscribe = journal.subscribe((lines) => lines.forEach(readNames))
  return {
    note: assets.note,
    close() {
      isClosed = true
      unsubscribe()
      assets.close()
    },
  }
}

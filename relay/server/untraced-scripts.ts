import type { Load } from '../../probes/core/loaded-wire.ts'
import type { SentCopies } from '../instrument/sent-copies.ts'
import { streamKey } from '../model/base/envelope.ts'
import type { Draft } from '../model/line.ts'
import { pathOf } from '../sources/served-files.ts'
import { CLOCK_SKEW_MS } from '../sources/served-versions.ts'
import type { Writer } from '../store/writer.ts'

const MAX_FOR_A_PAGE = 10
/** A page may report what it has loaded before its first event has identified its device. */
const RETRY_MS = 200
const MAX_TRIES = 25

/** Returns a function that records a blind spot for each of the app's scripts that a page received untraced. */
export function createUntracedLog(
  { journal, masker }: Pick<Writer, 'journal' | 'masker'>,
  copies: SentCopies,
): (stream: string, loads: Load[]) => void {
  function write(stream: string, spots: { subject: string; why: string }[], tries = 1): void {
    const { devices, streams } = journal.state
    const device = Object.keys(devices).find((id) => streamKey(id, stream) in streams)
    if (!device) {
      if (tries < MAX_TRIES) setTimeout(write, RETRY_MS, stream, spots, tries + 1).unref()
      return
    }
    const named = streams[streamKey(device, stream)]?.blind?.filter(({ what }) => what === 'script') ?? []
    const drafts = spots
      .slice(0, Math.max(0, MAX_FOR_A_PAGE - named.length))
      .map((data): Draft => ({ kind: 'blind', name: 'script', device, stream, data }))
    try {
      if (drafts.length > 0) journal.append(drafts)
    } catch {
      // Do not disturb the app. The next writer will be told that the disk has failed.
    }
  }

  return (stream, loads) => {
    const spots = loads.flatMap(({ url, servedAt, end }) => {
      // The Server-Timing stamp is taken before the script is traced, and the copy is recorded afterwards.
      const copy = servedAt ? copies.sentFrom(url, servedAt) : copies.sentBy(url, end + CLOCK_SKEW_MS)
      return (copy?.untraced ?? []).map(({ file, why }) => ({
        subject: masker.text(file ?? pathOf(url)),
        why,
      }))
    })
    if (spots.length > 0) write(stream, spots)
  }
}

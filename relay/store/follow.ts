import { existsSync, type FSWatcher, realpathSync, watch } from 'node:fs'
import type { Line } from '../model/line.ts'
import { parseLine } from '../model/parse-line.ts'
import { offsetAfter, readChunks, textLines } from './reader.ts'

/** Polling covers file systems that send no change events, and a file that has been replaced. */
const POLL_MS = 250

/**
 * Yields the lines after `afterSeq` in batches, then each new batch as it is written, until `signal` aborts.
 * It reads only as fast as it is consumed, and needs no relay, so it works in a sandbox and across restarts.
 */
export async function* followLines(
  file: string,
  afterSeq: number,
  signal: AbortSignal,
): AsyncGenerator<Line[]> {
  let isChanged = true
  let wake = (): void => {}
  const notice = (): void => {
    isChanged = true
    wake()
  }
  const unwatch = watchFile(file, notice)
  signal.addEventListener('abort', notice)
  try {
    let offset = offsetAfter(file, afterSeq)
    do {
      if (!isChanged) await new Promise<void>((resolve) => (wake = resolve))
      isChanged = false
      for (const { bytes, end } of existsSync(file) ? readChunks(file, offset) : []) {
        offset = end
        yield textLines(bytes).flatMap((text) => {
          const line = parseLine(text)
          return line && line.seq > afterSeq ? line : []
        })
        if (signal.aborted) return
      }
    } while (!signal.aborted)
  } finally {
    unwatch()
    signal.removeEventListener('abort', notice)
  }
}

/** Calls `onChange` whenever the file may have changed. Returns a function that stops watching. */
export function watchFile(file: string, onChange: () => void): () => void {
  const watcher = tryWatch(file, onChange)
  const timer = setInterval(onChange, POLL_MS)
  return () => {
    watcher?.close()
    clearInterval(timer)
  }
}

export function tryWatch(path: string, onChange: (name: string | null) => void): FSWatcher | undefined {
  try {
    // On Windows, watching a folder by a short name such as RUNNER~1 can abort the process.
    return watch(realpathSync.native(path), (_event, name) => onChange(name)).on('error', () => {})
  } catch {
    return undefined
  }
}

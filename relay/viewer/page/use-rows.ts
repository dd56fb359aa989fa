import { useEffect, useRef, useState } from 'preact/hooks'
import type { Overview } from '../../operations/viewer.ts'
import { type Row, rowOf } from '../../text/row.ts'
import { addressOf, recordingPath, request } from './api.ts'

/** A browser cannot scroll through many more than this. */
export const MAX_ROWS = 500_000
/** Dropping rows means rebuilding the listing, so many are dropped at once. */
const DROPPED_AT_ONCE = 50_000
const RETRY_MS = 1000
const DRAW_EVERY_MS = 80

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms))

/**
 * Reads the rows in pages, then follows the feed. Both continue from the last `seq` received, so a reconnection neither
 * skips nor repeats a row. New rows are added to the same array, which is replaced only to drop old rows.
 */
export function useRows(overview: Overview): { rows: Row[]; isLoading: boolean } {
  const [shown, setShown] = useState({ rows: [] as Row[], isLoading: true })
  const latest = useRef(overview)
  latest.current = overview
  const { id } = overview

  useEffect(() => {
    let rows: Row[] = []
    const ended = new AbortController()
    const { signal } = ended
    let isLoading = true
    let timer: number | undefined
    const start = Math.max(0, latest.current.events - MAX_ROWS)
    const last = (): number => rows.at(-1)?.seq ?? start

    function take(more: Row[]): void {
      for (const row of more) rows.push(row)
      if (rows.length > MAX_ROWS) rows = rows.slice(DROPPED_AT_ONCE)
      timer ??= window.setTimeout(() => {
        timer = undefined
        setShown({ rows, isLoading })
      }, DRAW_EVERY_MS)
    }

    async function readPages(): Promise<void> {
      do {
        const address = addressOf(recordingPath(id, '/rows'), { after: last() })
        const page = await request<{ rows: Row[]; more: boolean }>(address, { signal })
        isLoading = page.more
        take(page.rows)
      } while (isLoading)
    }

    function followFeed(): Promise<unknown> {
      const socket = new WebSocket(
        `ws://${location.host}${addressOf('/feed', { recording: id, since: last() })}`,
      )
      socket.onmessage = ({ data }) => take([rowOf(JSON.parse(data), latest.current.origin)])
      signal.onabort = () => socket.close()
      return new Promise((resolve) => socket.addEventListener('close', resolve))
    }

    async function run(): Promise<void> {
      // Ignore failures here, because the overview's request reports them.
      for (; !signal.aborted; await pause(RETRY_MS)) await readPages().then(followFeed, () => {})
    }
    void run()
    return () => {
      ended.abort()
      clearTimeout(timer)
    }
  }, [id])
  return shown
}

export interface Search {
  /** The `seq` of each line that contains the text. The same `Set` object is reused until the text changes. */
  found: Set<number>
  /** The last line that has been searched. */
  upTo: number
}

/** New lines are searched as they come. */
export function usePayloadSearch(id: string, text: string | undefined, lastSeq: number): Search | undefined {
  const [result, setResult] = useState<Search & { text: string }>()
  const wanted = useRef(lastSeq)
  wanted.current = lastSeq
  useEffect(() => {
    if (!text) return
    const ended = new AbortController()
    async function search(text: string): Promise<void> {
      let after = -1
      const found = new Set<number>()
      while (!(await pause(150).then(() => ended.signal.aborted))) {
        if (after >= wanted.current) continue
        const address = addressOf(recordingPath(id, '/search'), { text, after })
        const reply = await request<{ found: number[]; upTo: number }>(address, {
          signal: ended.signal,
        }).catch(() => pause(RETRY_MS))
        if (!reply) continue
        after = Math.max(0, reply.upTo)
        for (const seq of reply.found) found.add(seq)
        setResult({ text, found, upTo: after })
      }
    }
    void search(text)
    return () => ended.abort()
  }, [id, text])
  return result?.text === text ? result : undefined
}

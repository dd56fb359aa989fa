import { useEffect, useRef, useState } from 'preact/hooks'
import type { Film } from '../../model/film/film.ts'
import type { Overview } from '../../operations/viewer.ts'
import type { Row } from '../../text/row.ts'
import { addressOf, recordingPath, request } from './api.ts'

const REFRESH_MS = 1500

/** What the rows say about the recording's films. */
export interface Footage {
  /** The attempts that have a film. */
  attempts: string[]
  /** Grows whenever there may be more to show. */
  lastSeq: number
}

export function useFootage({ deepAttempts }: Overview, rows: Row[]): Footage {
  const seen = useRef({ rows, count: 0, lastSeq: 0, hasSnapshot: false })
  if (seen.current.rows !== rows) seen.current = { ...seen.current, rows, count: 0 }
  const { current } = seen
  for (const { kind, name, seq } of rows.slice(current.count)) {
    if (kind === 'film' || kind === 'deep' || kind === 'attempt') current.lastSeq = seq
    current.hasSnapshot ||= kind === 'film' && name === 'snapshot'
  }
  current.count = rows.length
  return { attempts: current.hasSnapshot ? deepAttempts : [], lastSeq: current.lastSeq }
}

/** Returns undefined while loading, and null if there is no film. Refetches every so often while the recording grows. */
export function useFilm(
  recording: string,
  attempt: string,
  device: string | undefined,
  { lastSeq }: Footage,
): Film | null | undefined {
  const address = addressOf(recordingPath(recording, '/film'), { attempt, device: device ?? '' })
  const [result, setResult] = useState<{ address: string; film: Film | null }>()
  const wanted = useRef(lastSeq)
  wanted.current = lastSeq
  useEffect(() => {
    const ended = new AbortController()
    let have: { seq: number; version: string } | undefined
    let timer: number | undefined
    async function load(): Promise<void> {
      const seq = wanted.current
      if (have?.seq !== seq) {
        const reply = await request<{ version: string; film?: Film | null }>(
          `${address}&have=${have?.version ?? ''}`,
          { signal: ended.signal },
        ).catch(() => undefined)
        if (ended.signal.aborted) return
        if (reply) have = { seq, version: reply.version }
        if (reply?.film !== undefined) setResult({ address, film: reply.film })
      }
      timer = window.setTimeout(load, REFRESH_MS)
    }
    void load()
    return () => {
      ended.abort()
      clearTimeout(timer)
    }
  }, [address])
  return result?.address === address ? result.film : undefined
}

import type { Duplex } from 'node:stream'
import { type WebSocket, WebSocketServer } from 'ws'
import { parseLine } from '../model/parse-line.ts'
import { watchFile } from '../store/follow.ts'
import { newestSeq, offsetAfter, readChunks, textLines } from '../store/reader.ts'
import { logSize, type Recording } from '../store/recordings.ts'
import { pathAndQuery, refuseUpgrade } from './http.ts'
import type { Upgrade } from './sync-socket.ts'

/** A log file, and a way to be notified when it grows. */
export interface FeedSource {
  logFile: string
  size(): number
  subscribe(listener: () => void): () => void
  /** This process writes the log, so lines that are added from now on are whole and need not be parsed. */
  isOwn?: boolean
}

/** For a recording that another process writes. */
export function watchedSource(recording: Recording): FeedSource {
  const { logFile } = recording
  return { logFile, size: () => logSize(recording), subscribe: (listener) => watchFile(logFile, listener) }
}

/**
 * Sends each line as one WebSocket text frame. A client's only state is an offset into the file, and its next chunk is
 * read once the previous chunk has been sent. So a slow client blocks nothing, and costs one chunk of memory.
 */
export function createFeed(sourceOf: (recording: string | null) => FeedSource): Upgrade {
  const server = new WebSocketServer({ noServer: true, maxPayload: 1024, clientTracking: false })

  function serve(
    socket: WebSocket,
    wire: Duplex,
    { logFile, size, subscribe, isOwn }: FeedSource,
    since: number,
  ): void {
    let offset = offsetAfter(logFile, since)
    let isSending = false
    const trustedFrom = isOwn && since <= newestSeq(logFile) ? size() : Infinity

    function pump(): void {
      if (isSending || socket.readyState !== socket.OPEN || offset >= size()) return
      const [chunk] = readChunks(logFile, offset, Math.min(size() - offset, 256 * 1024))
      if (!chunk) return
      const texts = textLines(chunk.bytes)
      const frames =
        offset >= trustedFrom ? texts : texts.filter((text) => (parseLine(text)?.seq ?? 0) > since)
      offset = chunk.end
      const last = frames.pop()
      // Corking sends the whole chunk in one system call, instead of one for each frame.
      wire.cork()
      for (const frame of frames) socket.send(frame)
      wire.uncork()
      isSending = true
      const next = (): void => {
        isSending = false
        safely()
      }
      // Yield between chunks, so that sending a long backlog does not starve ingest.
      if (last === undefined) setImmediate(next)
      else socket.send(last, () => setImmediate(next))
    }

    function safely(): void {
      try {
        pump()
      } catch {
        socket.close(1011, 'The recording could not be read')
      }
    }

    socket.on('error', () => socket.terminate()).on('close', subscribe(safely))
    safely()
  }

  return (request, socket, head) => {
    const { query } = pathAndQuery(request)
    const source = sourceOf(query.get('recording'))
    const since = query.get('since') ?? String(newestSeq(source.logFile))
    if (!/^\d{1,15}$/.test(since)) return refuseUpgrade(socket, 400)
    server.handleUpgrade(request, socket, head, (opened) => serve(opened, socket, source, Number(since)))
  }
}

const MAX_LINE_BYTES = 16 * 1024

/** Takes a response chunk by chunk, as Latin-1. `isDone` means that the rest of the connection needs no repair. */
export type Repairer = (piece: string) => { text: string; isDone: boolean }

/**
 * Ends each chunk-framing line with CRLF.
 * If a chunk size ends in a bare LF, Node's parser swallows an LF that follows it.
 */
export function createChunkRepairer(): Repairer {
  let unread = ''
  let dataLeft = 0
  let isInTrailer = false

  return (piece) => {
    unread += piece
    let text = ''
    while (unread) {
      if (dataLeft > 0) {
        const data = unread.slice(0, dataLeft)
        text += data
        dataLeft -= data.length
        unread = unread.slice(data.length)
        continue
      }
      const end = unread.indexOf('\n')
      if (end < 0) break
      const line = unread.slice(0, end).trim()
      text += `${line}\r\n`
      unread = unread.slice(end + 1)
      if (isInTrailer && !line) return { text: text + unread, isDone: true }
      if (isInTrailer || !line) continue
      dataLeft = Number.parseInt(line, 16)
      isInTrailer = dataLeft === 0
    }
    return unread.length > MAX_LINE_BYTES ? { text: text + unread, isDone: true } : { text, isDone: false }
  }
}

import type { Socket } from 'node:net'
import { createChunkRepairer, type Repairer } from './chunk-ends.ts'

const HEAD = /^\s{0,4}http\/(\d\.\d)[ \t]+(\d{3})([^\n]*)\n((?:[^\n]*\n)*?)\r?\n/i
const MAY_BECOME_HEAD = /^\s{0,4}(?:h|ht|htt|http|http\/.*)?$/is
const CHUNKED = /^transfer-encoding[ \t]*:.*chunked/im
const FIELD = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)$/s

/**
 * Browsers tolerate faults in a response that even Node's lenient parser rejects. This intercepts the socket's data
 * until the next response's head has passed, and gives the parser a corrected version.
 */
export function repairNextResponse(
  socket: Socket,
  { method, maxBytes }: { method: string; maxBytes: number },
): void {
  const parsers = socket.listeners('data') as ((bytes: Buffer) => void)[]
  const repair = createRepairer(method, maxBytes)

  function read(bytes: Buffer): void {
    const { text, isDone } = repair(bytes.toString('latin1'))
    if (isDone) {
      for (const parse of parsers) socket.on('data', parse)
      socket.off('data', read)
    }
    if (text) for (const parse of parsers) parse.call(socket, Buffer.from(text, 'latin1'))
  }

  socket.on('data', read)
  for (const parse of parsers) socket.off('data', parse)
}

function createRepairer(method: string, maxBytes: number): Repairer {
  let unread = ''
  let repairBody: Repairer | undefined

  return (piece) => {
    if (repairBody) return repairBody(piece)
    unread += piece
    let text = ''
    for (let head = HEAD.exec(unread); head; head = HEAD.exec(unread)) {
      const [whole, version, status = '', reason = '', fields = ''] = head
      text += `HTTP/${version} ${status} ${printable(reason).trimStart()}\r\n${repairFields(fields)}\r\n`
      unread = unread.slice(whole.length)
      if (status.startsWith('1') && status !== '101') continue

      const hasChunks = CHUNKED.test(fields) && method !== 'HEAD' && !/101|204|304/.test(status)
      if (!hasChunks || whole.endsWith('\r\n')) return { text: text + unread, isDone: true }
      repairBody = createChunkRepairer()
      const body = repairBody(unread)
      return { ...body, text: text + body.text }
    }
    const isHopeless = unread.length > maxBytes || !MAY_BECOME_HEAD.test(unread)
    return { text: isHopeless ? text + unread : text, isDone: isHopeless }
  }
}

function repairFields(text: string): string {
  const lengths = new Set<string>()
  const lines: string[] = []
  for (const line of text.replace(/\r?\n[ \t]+/g, ' ').split('\n')) {
    const [, name, value = ''] = FIELD.exec(line) ?? []
    if (name?.toLowerCase() === 'content-length') for (const one of value.split(',')) lengths.add(one.trim())
    else if (name) lines.push(`${name}: ${printable(value)}`)
  }
  // Conflicting lengths are all kept, so that the parser rejects the response, as a browser would.
  if (!CHUNKED.test(text)) {
    for (const length of lengths) if (/^\d+$/.test(length)) lines.push(`Content-Length: ${length}`)
  }
  return lines.map((line) => `${line}\r\n`).join('')
}

/** Replaces control characters, which Node refuses to send in a header. */
function printable(text: string): string {
  return text.replace(/[^\t -~\x80-\xff]/g, ' ')
}

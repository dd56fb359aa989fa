import type { IncomingHttpHeaders, IncomingMessage } from 'node:http'
import { Transform } from 'node:stream'
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib'
import { unlessFragment } from './app-shell.ts'
import { allowProbe } from './csp.ts'
import { createHeadEditor, type HeadEdits } from './head-editor.ts'
import { changedPageHeaders, type Header } from './headers.ts'
import { escapeHtml } from './page.ts'
import type { Route } from './route.ts'

/** Whether the browser will show the response as a page or frame, rather than hand it to a script. */
export function isPageRequest(headers: IncomingHttpHeaders): boolean {
  const destination = headers['sec-fetch-dest']
  const isNavigation = headers['sec-fetch-mode'] === 'navigate' || 'upgrade-insecure-requests' in headers
  // A navigation that a service worker forwards has lost its Sec-Fetch-Dest.
  if (destination)
    return /^(?:document|i?frame)$/.test(`${destination}`) || (destination === 'empty' && isNavigation)

  // Plain HTTP and Safari before 16.4 have no Sec-Fetch headers. Every browser's navigation accepts XML as
  // well as HTML, whereas a script that asks for HTML does not list XML.
  const accept = headers.accept ?? ''
  if (!accept.includes('text/html') || headers['x-requested-with'] === 'XMLHttpRequest') return false
  return isNavigation || accept.includes('application/xml') || !headers['user-agent']?.startsWith('Mozilla/')
}

export interface PageInjection {
  headers: Header[]
  /** The streams to pipe the body through. */
  stages: Transform[]
}

/**
 * Plans how to inject the probe into the response to a page request. Returns undefined if the response must
 * stay unchanged.
 */
export function planInjection(
  response: IncomingMessage,
  headers: Header[],
  route: Route,
  scripts: string[],
  mayBeFragment = false,
): PageInjection | undefined {
  const { 'content-type': type = '', 'content-disposition': disposition = '', location } = response.headers
  const status = response.statusCode ?? 0
  if (!/^\s*text\/html\s*(?:;|$)/i.test(type) || /^\s*attachment/i.test(disposition)) return undefined
  if ([204, 205, 206, 304].includes(status) || (location && status >= 300 && status < 400)) return undefined
  const decoders = decodersFor(response.headers['content-encoding'])
  if (!decoders) return undefined

  if (/\bmax-age=0*[1-9]/i.test(response.headers['cache-control'] ?? '')) {
    route.noteChange('kept a page out of the cache')
  }
  const onAmended = () => route.noteChange('widened the Content Security Policy for the probe')
  const allowance = allowProbe(changedPageHeaders(headers), route.publicOrigin, onAmended)
  const nonce = allowance.nonce ? ` nonce="${allowance.nonce}"` : ''
  const tag = scripts.map((path) => `<script src="${escapeHtml(path)}"${nonce}></script>`).join('')
  const injector = createInjector({ tag, amendMeta: allowance.amendMeta }, type, mayBeFragment)
  return { headers: allowance.headers, stages: [...decoders, injector] }
}

function decodersFor(encoding = ''): Transform[] | undefined {
  const name = encoding.trim().toLowerCase()
  if (name === '' || name === 'identity') return []
  // Browsers accept a stream that lacks its trailer, or is empty.
  if (name === 'br') return [createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })]
  return /^(?:(?:x-)?gzip|deflate)$/.test(name)
    ? [createUnzip({ finishFlush: constants.Z_SYNC_FLUSH })]
    : undefined
}

/** Markup is ASCII in every web encoding except UTF-16, so `latin1` round-trips all the others unchanged. */
type Encoding = 'latin1' | 'utf16le' | 'utf16be'

const BYTE_ORDER_MARKS: [hex: string, encoding: Encoding][] = [
  ['efbbbf', 'latin1'],
  ['fffe', 'utf16le'],
  ['feff', 'utf16be'],
]

export function createInjector(edits: HeadEdits, contentType: string, mayBeFragment = false): Transform {
  const editor = mayBeFragment ? unlessFragment(createHeadEditor(edits)) : createHeadEditor(edits)
  let encoding: Encoding | undefined
  let unread: Buffer = Buffer.alloc(0)

  function convert(isLast: boolean): Buffer {
    let mark: Buffer = Buffer.alloc(0)
    if (!encoding) {
      if (unread.length < 3 && !isLast) return mark
      const found = BYTE_ORDER_MARKS.find(([hex]) => unread.toString('hex', 0, 3).startsWith(hex))
      encoding = found?.[1] ?? declaredEncoding(contentType)
      mark = unread.subarray(0, (found?.[0].length ?? 0) / 2)
    }
    const wholeUnits = encoding === 'latin1' ? unread.length : unread.length & ~1
    const text = editor.write(decode(unread.subarray(mark.length, wholeUnits), encoding))
    unread = unread.subarray(wholeUnits)
    return Buffer.concat(
      isLast ? [mark, encode(text + editor.end(), encoding), unread] : [mark, encode(text, encoding)],
    )
  }

  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      unread = Buffer.concat([unread, chunk])
      done(null, convert(false))
    },
    flush: (done) => done(null, convert(true)),
  })
}

function declaredEncoding(contentType: string): Encoding {
  if (/charset="?utf-16be/i.test(contentType)) return 'utf16be'
  return /charset="?utf-16/i.test(contentType) ? 'utf16le' : 'latin1'
}

function decode(bytes: Buffer, encoding: Encoding): string {
  return encoding === 'utf16be' ? Buffer.from(bytes).swap16().toString('utf16le') : bytes.toString(encoding)
}

function encode(text: string, encoding: Encoding): Buffer {
  return encoding === 'utf16be' ? Buffer.from(text, 'utf16le').swap16() : Buffer.from(text, encoding)
}

import type { IncomingMessage, ServerResponse } from 'node:http'
import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import { originForm } from '../dev-server/paths.ts'
import { isUtf16 } from '../instrument/script-bytes.ts'
import { MAX_FILE_BYTES } from '../sources/script.ts'
import { changedPageHeaders, type Header, rewrite } from './headers.ts'
import { decompress } from './read-along.ts'
import type { ScriptTracing } from './tracing.ts'

/** Returns the code to send in place of the dev server's. It must not change any line's number. */
export type ScriptEdit = (code: string) => string | Promise<string>

/**
 * Returns the edit, if any, for the script that a request asks for. `path` has no query. The same script must
 * always give the same result, or a browser would think that a service worker had been updated.
 */
export type ScriptEditor = (req: IncomingMessage, path: string) => ScriptEdit | undefined

export interface ScriptChanges {
  scriptTracing?: ScriptTracing | undefined
  /** These edits are applied after the script is instrumented. */
  scriptEdits: ScriptEdit[]
}

const DESCRIBES_OLD_BYTES = /^(?:content-(?:length|encoding|md5)|(?:.+-)?digest|accept-ranges)$/

export function editsFor(req: IncomingMessage, editors: ScriptEditor[]): ScriptEdit[] {
  const [path = '/'] = originForm(req.url ?? '/').split('?', 1)
  return editors.flatMap((editor) => editor(req, path) ?? [])
}

export function mayChangeScript(
  { statusCode }: IncomingMessage,
  { scriptTracing, scriptEdits }: ScriptChanges,
): boolean {
  return statusCode === 200 && (!!scriptTracing?.trace || scriptEdits.length > 0)
}

/** The one place where the body of a script is changed. It rejects if the server's response is cut short. */
export async function sendScript(
  response: IncomingMessage,
  res: ServerResponse,
  { scriptTracing, scriptEdits }: ScriptChanges,
  { headers: given, writeHead }: { headers: Header[]; writeHead(headers: Header[]): void },
): Promise<void> {
  const { start, isWhole } = await readStart(response)
  const encoding = response.headers['content-encoding']
  const body = isWhole ? await decompress(start, encoding, MAX_FILE_BYTES) : undefined
  if (!body) {
    const why = isWhole ? 'its compression cannot be read' : 'too large to trace'
    writeHead(scriptTracing?.pass(response, given, why) ?? given)
    if (isWhole) return void res.end(start)
    res.write(start)
    return void response.on('error', () => res.destroy()).pipe(res)
  }

  const traced = await scriptTracing?.trace?.(body, response, given)
  let headers = traced?.headers ?? given
  let changed = traced?.changed
  if (scriptEdits.length > 0) {
    headers = changedPageHeaders(headers)
    changed = await applyEdits(changed ?? body, scriptEdits)
  }
  if (changed) {
    headers = rewrite(headers, (name, value) => (DESCRIBES_OLD_BYTES.test(name) ? undefined : value))
    // If the server compressed the script, compress it again, since it still has to cross the tunnel.
    if (body !== start && /\bgzip\b/.test(`${res.req.headers['accept-encoding']}`)) {
      changed = await promisify(gzip)(changed, { level: 3 })
      headers.push(['Content-Encoding', 'gzip'])
    }
    headers.push(['Content-Length', String(changed.length)])
  }
  writeHead(headers)
  res.end(changed ?? start)
}

/** Reads the whole body or, if it is too large to buffer, reads its start and pauses the response. */
function readStart(response: IncomingMessage): Promise<{ start: Buffer; isWhole: boolean }> {
  const chunks: Buffer[] = []
  let bytes = 0
  return new Promise((resolve, reject) => {
    const finish = (isWhole: boolean) => resolve({ start: Buffer.concat(chunks.splice(0)), isWhole })
    function take(chunk: Buffer): void {
      chunks.push(chunk)
      bytes += chunk.length
      if (bytes <= MAX_FILE_BYTES) return
      response.off('data', take).pause()
      finish(false)
    }
    response
      .on('data', take)
      .on('error', reject)
      .on('end', () => finish(true))
  })
}

async function applyEdits(body: Buffer, edits: ScriptEdit[]): Promise<Buffer> {
  if (isUtf16(body)) return body
  // Decode as a browser decodes a worker or a module: as UTF-8, without the byte order mark.
  const original = new TextDecoder().decode(body)
  let code = original
  try {
    for (const edit of edits) code = await edit(code)
  } catch {
    // If an edit fails, the app must still get its script.
    return body
  }
  return code === original ? body : Buffer.from(code)
}

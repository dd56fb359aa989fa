import type { IncomingMessage } from 'node:http'
import { Transform } from 'node:stream'
import { originForm } from '../dev-server/paths.ts'
import { MAX_FILE_BYTES } from '../sources/script.ts'
import { changedPageHeaders, type Header } from './headers.ts'
import { decodersFor, type PageInjection } from './inject.ts'

/** Gives the code to send in place of the dev server's. It must keep every line where it was. */
export type ScriptEdit = (code: string) => string | Promise<string>

/**
 * Decides from a request whether the script that it asks for is to be changed. `path` has no query. The same
 * script must always give the same result, or a browser would take a service worker for a new one.
 */
export type ScriptEditor = (req: IncomingMessage, path: string) => ScriptEdit | undefined

const UTF_16_MARK = /^(?:fffe|feff)/

export function editsFor(req: IncomingMessage, editors: ScriptEditor[]): ScriptEdit[] {
  const [path = '/'] = originForm(req.url ?? '/').split('?', 1)
  return editors.flatMap((editor) => editor(req, path) ?? [])
}

/** The one place where the body of a script is changed. Nothing, if it has to stay as it is. */
export function planScriptEdits(
  response: IncomingMessage,
  headers: Header[],
  edits: ScriptEdit[],
): PageInjection | undefined {
  const decoders = decodersFor(response.headers['content-encoding'])
  if (edits.length === 0 || response.statusCode !== 200 || !decoders) return undefined
  return { headers: changedPageHeaders(headers), stages: [...decoders, createEditor(edits)] }
}

function createEditor(edits: ScriptEdit[]): Transform {
  const chunks: Buffer[] = []
  let bytes = 0
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      chunks.push(chunk)
      bytes += chunk.length
      done(null, bytes > MAX_FILE_BYTES ? Buffer.concat(chunks.splice(0)) : undefined)
    },
    flush(done) {
      const body = Buffer.concat(chunks)
      if (bytes > MAX_FILE_BYTES || UTF_16_MARK.test(body.toString('hex', 0, 2))) return done(null, body)
      // A failure of ours must not cost the app its script.
      applyEdits(body, edits).then(
        (edited) => done(null, edited),
        () => done(null, body),
      )
    },
  })
}

async function applyEdits(body: Buffer, edits: ScriptEdit[]): Promise<Buffer> {
  // As a browser reads a worker or a module: as UTF-8, less its byte order mark.
  const original = new TextDecoder().decode(body)
  let code = original
  for (const edit of edits) code = await edit(code)
  return code === original ? body : Buffer.from(code)
}

import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { parseJson } from '../../probes/core/text.ts'
import { builtPath } from '../assets.ts'
import { Refusal, TaplineError, UsageError } from '../errors.ts'
import { fieldsOf } from '../model/base/json.ts'
import { callsAfter } from '../operations/calls.ts'
import { answer } from '../operations/checkpoint.ts'
import type { Caller } from '../operations/operation.ts'
import { perform } from '../operations/perform.ts'
import { deleteSession, listSessions, renameSession } from '../operations/sessions.ts'
import {
  createStateCache,
  filmOf,
  lineAt,
  listRuns,
  overview,
  pageOfRows,
  searchPayloads,
  sideBySide,
} from '../operations/viewer.ts'
import { EXPORT_EXTENSION, exportText, IMAGE_NAME } from '../store/export.ts'
import { filesFolder, findRecording, isRecordingId, type Recording } from '../store/recordings.ts'
import { stageHolder } from '../viewer/stage-page.ts'
import { readRequest } from './evidence-routes.ts'
import { type App, type AppContext, createApp, failureReply } from './http.ts'

const MAX_BODY_BYTES = 64 * 1024
const PRIVATE_HEADERS = {
  'Cache-Control': 'no-store',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
}
const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="8" cy="8" r="5" fill="none" stroke="#12a37c" stroke-width="4"/></svg>',
)

function missing(what: string): Refusal {
  return new Refusal(404, {
    code: 'not_found',
    message: `There is no ${what}.`,
    hint: 'It may have been deleted.',
  })
}

/** An error that an operation throws on purpose is not a server error. */
function statusOf(error: unknown): 400 | 409 | 500 {
  if (error instanceof UsageError) return 400
  return error instanceof TaplineError ? 409 : 500
}

export function openRecording(id: string): Recording {
  const recording = isRecordingId(id) && findRecording(id)
  if (recording) return recording
  throw missing(`recording ${id.slice(0, 140)}`)
}

function pageHtml(token: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<title>Tapline</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<link rel="stylesheet" href="/api/viewer.css?token=${token}">
<script defer src="/api/viewer.js?token=${token}"></script>
<body><noscript>The viewer needs JavaScript.</noscript></body>
</html>`
}

/** Adds the viewer's page and its data routes. All are in the `control` area, which needs the token. */
export function addViewerRoutes(parent: App, { token, current }: { token: string; current?: string }): void {
  const app = createApp()
  const stateOf = createStateCache()
  const opened = (c: AppContext): Recording => openRecording(c.req.param('id') ?? '')
  const after = (c: AppContext): number => Number(c.req.query('after')) || 0
  const body = async (c: AppContext): Promise<object> =>
    fieldsOf(parseJson(String(await readRequest(c.env.incoming, MAX_BODY_BYTES))))
  const callerOf = ({ id, folder }: Recording): Caller => ({ cwd: folder, session: id, stateOf })
  const asset = (name: string): string => readFileSync(builtPath(`assets/${name}`), 'utf8')

  app.onError((error, c) => {
    const { status, body } = failureReply(error)
    return c.json(body, status === 500 ? statusOf(error) : status)
  })
  for (const path of ['/', '/api/*']) {
    app.use(path, (c, next) => {
      for (const [name, value] of Object.entries(PRIVATE_HEADERS)) c.header(name, value)
      return next()
    })
  }

  app.get('/', (c) => c.html(pageHtml(token)))
  app.get('/api/viewer.js', (c) =>
    c.body(asset('viewer.js'), 200, { 'Content-Type': 'text/javascript; charset=utf-8' }),
  )
  app.get('/api/viewer.css', (c) =>
    c.body(asset('viewer.css'), 200, { 'Content-Type': 'text/css; charset=utf-8' }),
  )
  app.get('/api/stage', (c) => {
    const { html, policy } = stageHolder()
    c.header('Content-Security-Policy', policy)
    return c.html(html)
  })

  app.get('/api/recordings', async (c) => {
    const input = { limit: Number(c.req.query('limit')) || 0 }
    const listing = await perform(listSessions, input, { cwd: process.cwd(), session: current, stateOf })
    // Only a viewer that a relay serves has a current session. This process's working folder does not count.
    return c.json({ ...listing, current })
  })
  app.get('/api/runs', (c) => c.json(listRuns()))
  app.get('/api/recordings/:id', async (c) => c.json(await perform(overview, {}, callerOf(opened(c)))))
  app.get('/api/recordings/:id/rows', async (c) =>
    c.json(await perform(pageOfRows, { after: after(c) }, callerOf(opened(c)))),
  )
  app.get('/api/recordings/:id/search', async (c) => {
    const input = { text: c.req.query('text') ?? '', after: after(c) }
    return c.json(await perform(searchPayloads, input, { ...callerOf(opened(c)), signal: c.req.raw.signal }))
  })
  app.get('/api/recordings/:id/compare', async (c) => {
    const { a = '', b = '' } = c.req.query()
    return c.json(await perform(sideBySide, { a, b }, callerOf(opened(c))))
  })
  app.get('/api/recordings/:id/film', async (c) => {
    const { attempt = '', device = '', have = '' } = c.req.query()
    return c.json(await perform(filmOf, { attempt, device, have }, callerOf(opened(c))))
  })
  app.get('/api/recordings/:id/lines/:seq', async (c) => {
    const line = await perform(lineAt, { seq: Number(c.req.param('seq')) || 0 }, callerOf(opened(c)))
    if (!line) throw missing('such event')
    return c.json(line)
  })
  app.get('/api/recordings/:id/lines/:seq/calls', async (c) =>
    c.json(await perform(callsAfter, { seq: Number(c.req.param('seq')) || 0 }, callerOf(opened(c)))),
  )
  app.get('/api/recordings/:id/files/:name', (c) => {
    const name = c.req.param('name')
    const file = join(filesFolder(opened(c)), name)
    if (!IMAGE_NAME.test(name) || !existsSync(file)) throw missing('such image')
    return c.body(readFileSync(file), 200, {
      'Content-Type': name.endsWith('.png') ? 'image/png' : 'image/jpeg',
    })
  })
  app.get('/api/recordings/:id/export', (c) => {
    const recording = opened(c)
    const bytes = Readable.from(exportText(recording), { objectMode: false })
    return c.body(Readable.toWeb(bytes) as ReadableStream, 200, {
      'Content-Type': 'application/x-ndjson',
      'Content-Disposition': `attachment; filename="${recording.id}${EXPORT_EXTENSION}"`,
    })
  })

  app.post('/api/recordings/:id/answer', async (c) =>
    c.json(await perform(answer, { ...(await body(c)), via: 'viewer' }, callerOf(opened(c)))),
  )
  app.post('/api/recordings/:id/rename', async (c) => {
    const recording = opened(c)
    return c.json(await perform(renameSession, { ...(await body(c)), id: recording.id }, callerOf(recording)))
  })
  app.delete('/api/recordings/:id', async (c) => {
    const recording = opened(c)
    return c.json(await perform(deleteSession, { id: recording.id }, callerOf(recording)))
  })
  parent.route('/', app)
}

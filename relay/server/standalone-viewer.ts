import { randomUUID } from 'node:crypto'
import { rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { reportToLauncher } from '../control/launch.ts'
import { failedOutcome, INSTANCE_HEADER } from '../control/outcome.ts'
import { type ViewerFile, viewerFile } from '../control/viewer-file.ts'
import { readLimits } from '../limits.ts'
import { readJson, writeAtomically } from '../store/files.ts'
import { newSecrets } from '../store/run-file.ts'
import { TOKEN_ONLY_RULES } from './access.ts'
import { createFeed, watchedSource } from './feed.ts'
import { createGuardedServer } from './guarded-server.ts'
import { createApp, listen, listenerOf } from './http.ts'
import { addViewerRoutes, openRecording } from './viewer-routes.ts'

const TICK_MS = 500

async function serveUntilIdle(): Promise<void> {
  const file = viewerFile()
  const token = newSecrets().control
  const instance = randomUUID()
  const idleMs = readLimits().viewerIdleSeconds * 1000
  let usedAt = performance.now()
  let feeds = 0

  const app = createApp()
  addViewerRoutes(app, { token })
  const serveApp = listenerOf(app)
  const feed = createFeed((id) => watchedSource(openRecording(id ?? '')))
  const server = createGuardedServer({
    token,
    rules: TOKEN_ONLY_RULES,
    serve(request, response) {
      usedAt = performance.now()
      response.setHeader(INSTANCE_HEADER, instance)
      return serveApp(request, response)
    },
    feed(request, socket, head) {
      feed(request, socket, head)
      feeds++
      socket.once('close', () => feeds--)
    },
  })
  const port = await listen(server, { host: '127.0.0.1', flag: '--port' })
  writeAtomically(file, JSON.stringify({ port, token, instance, pid: process.pid } satisfies ViewerFile))
  await reportToLauncher({})

  while (readJson<ViewerFile>(file)?.instance === instance) {
    // A page in a background tab makes no requests, but keeps its feed open.
    if (feeds > 0) usedAt = performance.now()
    if (performance.now() - usedAt > idleMs) rmSync(file, { force: true })
    else await sleep(TICK_MS)
  }
}

/** The viewer's own process, for when no relay runs. */
export async function serveViewer(): Promise<never> {
  await serveUntilIdle().catch(async (error) => {
    await reportToLauncher(failedOutcome(error))
    throw error
  })
  process.exit(0)
}

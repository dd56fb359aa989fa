import type { ServerResponse } from 'node:http'
import { NO_EVENTS_PATH, PAUSE_PATH } from '../../probes/core/shim-wire.ts'
import { WORKER_PROBE_PATH } from '../../probes/core/worker-wire.ts'
import { findMapped } from './mappings.ts'
import type { Route } from './route.ts'
import { workerProbeModule } from './workers.ts'

const PAUSE_MS = 200

/**
 * Whether a path under `/__tapline/` belongs to the proxy, and is therefore authorised by the pairing cookie.
 */
export function isShimPath(path: string): boolean {
  return [NO_EVENTS_PATH, PAUSE_PATH, WORKER_PROBE_PATH].includes(path) || findMapped(path, []) !== undefined
}

/** Answers one of the shim's own requests. Returns false for any other request. */
export function serveShim(res: ServerResponse, route: Route, workerProbe = ''): boolean {
  const send = (code: string) =>
    res
      .writeHead(200, {
        'Content-Type': 'text/javascript; charset=utf-8',
        'Cache-Control': 'private, no-cache',
      })
      .end(code)

  if (route.path === NO_EVENTS_PATH) {
    res.writeHead(204).end()
    return true
  }
  // Under --light the worker's probe is empty. It is still served, since a module that a service worker cached
  // earlier may import it.
  if (route.path === WORKER_PROBE_PATH) {
    send(workerProbeModule(workerProbe))
    return true
  }
  if (!route.path.startsWith(`${PAUSE_PATH}?`)) return false
  route.noteChange('reloaded the page to fetch its modules a few at a time')
  setTimeout(send, PAUSE_MS, "document.currentScript.dispatchEvent(new Event('resume'))")
  return true
}

import { once } from 'node:events'
import http, { type RequestListener } from 'node:http'
import { extname } from 'node:path'

/**
 * Responses by path. A string is a file, whose type follows from its extension. A function handles the
 * request, and any other object is sent as JSON.
 */
export type Routes = Record<string, string | RequestListener | object>

const TYPES = { '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml', '.txt': 'text/plain' }

/** A phone-sized page. */
export function html(body = '', head = '') {
  return `<!doctype html><html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1"><link rel="icon" href="data:,">${head}</head><body>${body}</body></html>`
}

/** A small app on loopback. `routes` may be changed while it runs. */
export async function startSite(routes: Routes) {
  const requests: http.IncomingMessage[] = []
  const server = http.createServer((request, response) => {
    requests.push(request)
    const [path] = request.url.split('?')
    const route = routes[path]
    if (typeof route === 'function') return route(request, response)
    if (route === undefined) return response.writeHead(404).end('Not found')
    const isFile = typeof route === 'string'
    const type = isFile ? (TYPES[extname(path)] ?? 'text/html') : 'application/json'
    response.setHeader('content-type', `${type}; charset=utf-8`).end(isFile ? route : JSON.stringify(route))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    routes,
    requests,
    server,
    close: () => server.close().closeAllConnections(),
  }
}

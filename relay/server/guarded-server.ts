import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import { Refusal } from '../errors.ts'
import { renderPage } from '../proxy/page.ts'
import { type AccessRule, admitLocal, type LocalArea, TOKEN_ONLY_RULES } from './access.ts'
import { CORS_HEADERS } from './evidence-routes.ts'
import { failureReply, notFound, pathAndQuery, refuseUpgrade } from './http.ts'
import type { Upgrade } from './sync-socket.ts'

export const REPLY_HEADERS = { ...CORS_HEADERS, 'Content-Type': 'application/json' }

const STALE_LINK_PAGE = renderPage({
  lang: 'en',
  title: 'This link no longer works',
  paragraphs: ['It lacks the viewer’s token, or has an old one.'],
  html: '<p>Run <code>tapline view</code> for a new link.</p>',
})

interface Parts {
  token: string
  rules: AccessRule[]
  /** Called only for requests that the rules admit. */
  serve(request: IncomingMessage, response: ServerResponse, area: LocalArea): Promise<void>
  feed: Upgrade
}

/** A server for this computer only. Its feed always needs the token. */
export function createGuardedServer({ token, rules, serve, feed }: Parts): Server {
  return createServer(async (request, response) => {
    try {
      await serve(request, response, admitLocal(request, rules, token))
    } catch (error) {
      const { status, body } = failureReply(error)
      if (status === 401 && request.headers.accept?.includes('text/html'))
        response.writeHead(status, { 'Content-Type': 'text/html; charset=utf-8' }).end(STALE_LINK_PAGE)
      else response.writeHead(status, REPLY_HEADERS).end(JSON.stringify(body))
    }
  }).on('upgrade', (request, socket, head) => {
    try {
      admitLocal(request, TOKEN_ONLY_RULES, token)
      if (pathAndQuery(request).path !== '/feed') throw notFound()
      feed(request, socket, head)
    } catch (error) {
      refuseUpgrade(socket, error instanceof Refusal ? error.status : 500)
    }
  })
}

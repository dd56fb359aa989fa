import type { IncomingMessage, ServerResponse } from 'node:http'
import { Readable } from 'node:stream'
import * as z from 'zod'
import { parseJson } from '../../probes/core/text.ts'
import { Refusal } from '../errors.ts'
import { decodeUtf8, readBody, tooLarge } from '../ingest/body.ts'
import { readConversationPost } from '../ingest/conversation-post.ts'
import { createConversations } from '../ingest/conversations.ts'
import { countContainers } from '../ingest/json.ts'
import { postedLines } from '../ingest/posted.ts'
import { limitVariable } from '../limits.ts'
import { text } from '../operations/inputs.ts'
import { renderPage } from '../proxy/page.ts'
import { capacityOf, checkRoomFor } from '../store/capacity.ts'
import { checkNotWebPage } from './access.ts'
import { CORS_HEADERS, readRequest } from './evidence-routes.ts'
import { createApp, listenerOf } from './http.ts'
import type { Services } from './services.ts'

/** What `start --conversations` adds to the local listener. */
export interface ConversationRoutes {
  serve(request: IncomingMessage, response: ServerResponse): Promise<void>
  /** Reads a POST to `/log`. Stores the conversation events in it, and returns its probe events, if there are any. */
  takePost(request: IncomingMessage): Promise<Buffer | undefined>
}

/**
 * An empty object takes two bytes to send but about sixty in memory,
 * so the number of objects is limited as well as the size.
 */
const BYTES_PER_CONTAINER = 32

const titleBody = z.object({ title: text(1000) })

/** These routes do not reset the idle timer, or a client that polls would keep a forgotten public address open. */
export function createConversationRoutes(
  { limits, masker, recording, journal }: Services,
  stop: () => Promise<unknown>,
): ConversationRoutes {
  const conversations = createConversations()
  const app = createApp()
  app.options('*', (c) => c.body(null, 204))
  app.get('/', (c) => {
    const list = conversations.list()
    if (!c.req.header('accept')?.includes('text/html'))
      return c.json({ ok: true, service: 'tapline', conversations: list })
    const paragraphs = [
      'Run “tapline view” to read them.',
      ...list.map(({ title, events }) => `${title} (${events})`),
    ]
    return c.html(renderPage({ lang: 'en', title: `Conversations: ${list.length}`, paragraphs }))
  })
  app.get('/conversations', (c) => c.json({ conversations: conversations.list() }))
  app.get('/conversations/:id', (c) => {
    const bytes = Readable.from(conversations.read(c.req.param('id')), { objectMode: false })
    return c.body(Readable.toWeb(bytes) as ReadableStream, 200, { 'Content-Type': 'application/json' })
  })
  app.post('/conversations/:id/title', async (c) => {
    const { data } = titleBody.safeParse(
      parseJson(decodeUtf8(await readRequest(c.env.incoming, limits.requestBytes))),
    )
    if (!data)
      throw new Refusal(400, {
        code: 'bad_title',
        message: 'The title must have 1 to 1000 characters.',
        hint: 'Send {"title":"…"}.',
      })
    conversations.setTitle(c.req.param('id'), data.title)
    return c.json({ ok: true })
  })
  app.delete('/conversations/:id', (c) => {
    conversations.remove(c.req.param('id'))
    return c.json({ ok: true })
  })
  app.post('/shutdown', async (c) => {
    await stop()
    return c.json({ ok: true })
  })
  const serveApp = listenerOf(app)

  function checkProbeBytes(body: Buffer): Buffer {
    if (body.length <= limits.requestBytes) return body
    throw tooLarge({ bytes: limits.requestBytes, variable: limitVariable('requestBytes') })
  }

  /** Probes are stored after the conversation's events, so validate them first, while nothing has been stored. */
  function checkedProbes(probes: string[]): Buffer {
    const body = checkProbeBytes(Buffer.from(probes.join('\n')))
    postedLines(body, masker, limits)
    checkRoomFor(probes, capacityOf(recording.meta, limits.recordingBytes, journal.bytesLeft))
    return body
  }

  return {
    serve(request, response) {
      const { origin } = request.headers
      const allowed = {
        ...CORS_HEADERS,
        'Access-Control-Allow-Origin': origin ?? '',
        'Access-Control-Allow-Methods': 'GET, POST, DELETE',
      }
      response.setHeaders(new Map(Object.entries(origin ? allowed : { 'Cache-Control': 'no-store' })))
      return serveApp(request, response)
    },
    async takePost(request) {
      const bytes = Math.max(limits.conversationBytes, limits.requestBytes)
      const conversationLimit = {
        bytes: limits.conversationBytes,
        variable: limitVariable('conversationBytes'),
      }
      const body = await readBody(request, { ...conversationLimit, bytes })
      const sent = decodeUtf8(body)
      const mostContainers = Math.floor(bytes / BYTES_PER_CONTAINER)
      if (countContainers(sent, limits.nesting) > Math.max(mostContainers, limits.requestBytes / 2)) {
        throw new Refusal(413, {
          code: 'too_large',
          message: 'The body holds too many objects and arrays.',
          hint: `Send less at a time, or start Tapline with a higher ${conversationLimit.variable}.`,
        })
      }
      const post = readConversationPost(sent, limits)
      if (!post) return checkProbeBytes(body)
      if (body.length > conversationLimit.bytes) throw tooLarge(conversationLimit)
      checkNotWebPage(request)
      const probes = post.probes.length > 0 ? checkedProbes(post.probes) : undefined
      await conversations.append(post.events)
      return probes
    },
  }
}

import type { IncomingMessage } from 'node:http'
import { POLL_HOLD_MS } from '../../probes/core/wire.ts'
import { decodeUtf8, readBody } from '../ingest/body.ts'
import { parseSyncMessage } from '../ingest/messages.ts'
import { postedLines } from '../ingest/posted.ts'
import { type Limits, limitVariable } from '../limits.ts'
import type { State } from '../model/state.ts'
import { isOutOfRoom } from '../store/capacity.ts'
import { createGroupCommit } from './group-commit.ts'
import type { AppContext } from './http.ts'
import type { Hub } from './hub.ts'
import type { Services } from './services.ts'

/** The routes by which evidence comes in, on either listener. */

export const CORS_HEADERS = {
  'Access-Control-Allow-Origin': '*',
  'Access-Control-Allow-Methods': 'GET, POST, OPTIONS',
  'Access-Control-Allow-Headers': 'content-type, content-encoding, x-debug-session-id',
  'Cache-Control': 'no-store',
}

/** A probe cannot split a batch once it has made it, so a lower limit would block the probe's queue forever. */
export function syncLimit({ requestBytes, eventBytes }: Limits): number {
  return Math.max(requestBytes, 1024 * 1024, eventBytes + 16 * 1024)
}

export function readRequest(request: IncomingMessage, bytes: number): Promise<Buffer> {
  return readBody(request, { bytes, variable: limitVariable('requestBytes') })
}

/** Returns a function that stores what is posted to `/log`, and resolves once it is written. */
export function createLogStore(
  services: Pick<Services, 'journal' | 'masker' | 'limits'>,
  attemptOf: (state: State) => string | undefined,
): (body: Buffer) => Promise<void> {
  const { journal, masker, limits } = services
  const commit = createGroupCommit(journal)
  let toldAttempt: string | undefined
  return (body) => {
    const drafts = postedLines(body, masker, limits)
    const attempt = attemptOf(journal.state)
    for (const draft of drafts) draft.attempt = attempt
    return commit(drafts).catch((error) => {
      // Few senders read the reply, so also record a gap in the attempt. Do so only once, or refusals would fill the disk.
      if (isOutOfRoom(error) && attempt && attempt !== toldAttempt) {
        toldAttempt = attempt
        journal.append([{ kind: 'gap', name: 'full', attempt, data: { lost: drafts.length } }])
      }
      throw error
    })
  }
}

/** Handles one sync message over HTTP. A page with no WebSocket long-polls: its reply is held until the view changes. */
export async function serveSync(
  c: AppContext,
  { hub, limits }: { hub: Hub; limits: Limits },
  options?: { isProcess: boolean },
): Promise<Response> {
  const text = decodeUtf8(await readRequest(c.env.incoming, syncLimit(limits)))
  const message = parseSyncMessage(text, limits.nesting)
  const { peer, reply } = await hub.receive(message, options)
  if (peer && message.wait && !reply().view) {
    await new Promise<void>((resolve) => {
      const release = (): void => {
        clearTimeout(timer)
        if (peer.push === release) peer.push = undefined
        resolve()
      }
      const timer = setTimeout(release, POLL_HOLD_MS)
      // A poll that was sent before the page's WebSocket opened must not replace that socket.
      peer.push ??= release
      c.env.outgoing.once('close', () => {
        if (peer.push === release) hub.hangUp(peer)
        release()
      })
    })
  }
  return c.json(reply())
}

import { request } from 'node:http'
import { join } from 'node:path'
import { TaplineError } from '../errors.ts'
import { lockHolder } from '../store/lock.ts'
import type { Recording } from '../store/recordings.ts'
import { type Run, readRun } from '../store/run-file.ts'
import { INSTANCE_HEADER, type Outcome } from './operation.ts'

const REPLY_WAIT_MS = 30_000
/** What is left in a stale run file's port may accept a connection and never answer. */
const DOUBTFUL_WAIT_MS = 1500

/** Has the session's relay perform an operation. Returns nothing if none is running. */
export async function askRelay(
  recording: Recording,
  name: string,
  input: unknown,
): Promise<Outcome | undefined> {
  const run = readRun(recording)
  if (!run?.listening) return undefined
  const isBeating = lockHolder(join(recording.folder, 'lock')) === 'relay'
  // A relay that has just woken from sleep has not beaten yet. It is asked something harmless first.
  if (!isBeating && !(await post(run, 'relay-status', {}, DOUBTFUL_WAIT_MS).catch(() => undefined)))
    return undefined
  const outcome = await post(run, name, input, REPLY_WAIT_MS)
  if (outcome || !run.listening.inbox) return outcome
  const { askThroughInbox } = await import('./inbox.ts')
  return askThroughInbox(run.listening.inbox, name, input)
}

/** Resolves to nothing only if the relay cannot have acted, so that the caller may try another way. */
function post(
  { listening, secrets }: Run,
  name: string,
  input: unknown,
  timeout: number,
): Promise<Outcome | undefined> {
  return new Promise((resolve, reject) => {
    let isConnected = false
    const lost = (): void =>
      reject(
        new TaplineError(
          'no_reply',
          'The relay did not reply.',
          'Run `tapline status` to see what was done, and `tapline restart` if it hangs.',
        ),
      )
    const headers = { authorization: `Bearer ${secrets.control}` }
    const options = {
      host: '127.0.0.1',
      port: listening?.port,
      method: 'POST',
      path: `/api/${name}`,
      headers,
      timeout,
      agent: false,
    }
    const sent = request(options, (response) => {
      if (response.headers[INSTANCE_HEADER] !== listening?.instance) {
        response.destroy()
        return resolve(undefined)
      }
      const chunks: Buffer[] = []
      response.on('data', (chunk) => chunks.push(chunk)).on('error', lost)
      response.on('end', () => resolve(JSON.parse(Buffer.concat(chunks).toString())))
    })
    sent.on('socket', (socket) => socket.once('connect', () => (isConnected = true)))
    sent.on('timeout', () => sent.destroy()).on('error', () => (isConnected ? lost() : resolve(undefined)))
    sent.end(JSON.stringify(input))
  })
}

import { connect } from 'node:net'
import { parseJson } from '../../probes/core/text.ts'
import { TaplineError } from '../errors.ts'
import { lockHolder } from '../store/lock.ts'
import { lockFile, type Recording } from '../store/recordings.ts'
import { type RunFile, readRun } from '../store/run-file.ts'
import { INSTANCE_HEADER, type Outcome } from './outcome.ts'

const REPLY_WAIT_MS = 30_000
/**
 * The timeout if the run file may be stale.
 * Another program may hold its port, and accept a connection but never answer.
 */
const DOUBTFUL_WAIT_MS = 1500

/** Asks the session's relay to perform an operation. Returns undefined if no relay is running. */
export async function askRelay(
  recording: Recording,
  name: string,
  input: unknown,
): Promise<Outcome | undefined> {
  const runFile = readRun(recording)
  if (!runFile?.listening) return undefined
  const isBeating = lockHolder(lockFile(recording)) === 'relay'
  // A relay that has just woken from sleep has not touched its lock yet, so check it with a harmless call first.
  if (!isBeating && !(await post(runFile, 'relay-status', {}, DOUBTFUL_WAIT_MS).catch(() => undefined)))
    return undefined
  const outcome = await post(runFile, name, input, REPLY_WAIT_MS)
  if (outcome || !runFile.listening.inbox) return outcome
  const { askThroughInbox } = await import('./inbox.ts')
  return askThroughInbox(runFile.listening.inbox, name, input)
}

/**
 * Resolves to undefined only if the relay cannot have acted, so that the caller may safely try another way. Writes
 * HTTP/1.0 over a raw socket, because loading `node:http` takes longer than the call.
 * The reply ends with the connection.
 */
function post(
  { listening, secrets }: RunFile,
  name: string,
  input: unknown,
  timeout: number,
): Promise<Outcome | undefined> {
  const body = JSON.stringify(input)
  const headers = [
    'Host: 127.0.0.1',
    `Authorization: Bearer ${secrets.control}`,
    `Content-Length: ${Buffer.byteLength(body)}`,
  ]
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = []
    let isConnected = false
    const socket = connect({ host: '127.0.0.1', port: listening?.port ?? 0, timeout }, () => {
      isConnected = true
      socket.write(`POST /api/${name} HTTP/1.0\r\n${headers.join('\r\n')}\r\n\r\n${body}`)
    })
    socket
      .on('data', (chunk) => chunks.push(chunk))
      .on('timeout', socket.destroy)
      .on('error', () => {})
    socket.on('close', () => {
      const [head = '', json] = Buffer.concat(chunks).toString().split('\r\n\r\n', 2)
      const isOurs = head.includes(`${INSTANCE_HEADER}: ${listening?.instance}`)
      if (!isConnected || (json !== undefined && !isOurs)) return resolve(undefined)
      const outcome = parseJson<Outcome>(json)
      if (outcome) return resolve(outcome)
      const hint = 'Run `tapline status` to see what was done, and `tapline restart` if it hangs.'
      reject(new TaplineError('no_reply', 'The relay did not reply.', hint))
    })
  })
}

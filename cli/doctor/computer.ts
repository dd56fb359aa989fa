import { once } from 'node:events'
import { type AddressInfo, connect, createServer } from 'node:net'
import { errorCode } from '../../relay/errors.ts'
import { homes, writableHome } from '../../relay/store/home.ts'
import { findCloudflared } from '../../relay/tunnel/binary.ts'
import { updateHint } from '../../relay/tunnel/remedies.ts'
import { TIMINGS } from '../../relay/tunnel/settings.ts'
import type { Finding, Situation } from './check.ts'

const YEAR_MS = 365 * 24 * 3600 * 1000

export function checkNode(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)
  const message = `Node ${process.versions.node} on ${process.platform} ${process.arch}.`
  if (major > 20 || (major === 20 && minor >= 19)) return { state: 'ok', message }
  return { state: 'fail', message, hint: 'Install Node 20.19 or later.' }
}

export function checkStateFolder(): Finding {
  const home = writableHome()
  const [preferred] = homes()
  if (home === preferred) return { state: 'ok', message: home }
  return {
    state: 'warn',
    message: `${preferred} cannot be written, so recordings go to ${home}, which the system may empty.`,
    hint: 'Set TAPLINE_HOME to a writable folder outside the project.',
  }
}

/** A sandbox may forbid listening, or allow it and forbid connecting. */
export async function checkListening(): Promise<Finding> {
  const server = createServer((socket) => socket.destroy())
  try {
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const socket = connect((server.address() as AddressInfo).port, '127.0.0.1')
    await once(socket, 'connect', { signal: AbortSignal.timeout(TIMINGS.requestMs) }).finally(() =>
      socket.destroy(),
    )
    return { state: 'ok', message: 'Local ports can be opened and reached.' }
  } catch (error) {
    return {
      state: 'fail',
      message: `A local port cannot be ${server.listening ? 'reached' : 'opened'} (${errorCode(error)}), as in a sandbox without network access.`,
      hint: 'Allow this command to use the network, or run `tapline start` in a terminal outside the sandbox.',
    }
  } finally {
    server.close()
  }
}

export async function checkCloudflared({ env, exposure }: Situation): Promise<Finding> {
  if (exposure.mode !== 'quick') return { state: 'skip', message: 'This session does not use it.' }
  const search = { path: exposure.cloudflared, env, timeoutMs: TIMINGS.versionMs }
  const { path, version } = await findCloudflared(search)
  // A version is the year and month of its release.
  const [year = 0, month = 0] = version.split('.').map(Number)
  if (!(Date.now() - Date.UTC(year, month) > YEAR_MS))
    return { state: 'ok', message: `${version} at ${path}` }
  return {
    state: 'warn',
    message: `${version} at ${path} is over a year old, which Cloudflare no longer supports.`,
    hint: updateHint(),
  }
}

import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { TaplineError } from '../errors.ts'

/** A sandbox that wraps a single command starts at most this long before the command does. */
const YOUNG_SECONDS = 60
const CLOCK_TICKS = 100

/** When the first process of a pid namespace ends, Linux kills every other one in it, detached or not. */
function endsWithThisCommand(): boolean {
  if (process.platform !== 'linux') return false
  if (process.pid <= 2) return true
  try {
    const [, name = '', rest = ''] = /\((.*)\) (.*)/s.exec(readFileSync('/proc/1/stat', 'utf8')) ?? []
    const age =
      Number.parseFloat(readFileSync('/proc/uptime', 'utf8')) - Number(rest.split(' ')[19]) / CLOCK_TICKS
    return name.startsWith('codex') || (name === 'bwrap' && age < YOUNG_SECONDS)
  } catch {
    return false
  }
}

/** Throws if a background relay would be killed as soon as this command exits. */
export async function checkCanDetach(): Promise<void> {
  if (!endsWithThisCommand()) return
  const server = createServer().listen(0, '127.0.0.1')
  const canListen = await once(server, 'listening').then(
    () => !!server.close(),
    () => false,
  )
  // If the sandbox also forbids listening, -f would not help, so let the relay fail and report that reason.
  if (!canListen) return
  throw new TaplineError(
    'cannot_detach',
    'This sandbox ends every process when the command does, so a relay would not stay up.',
    'Run `tapline start -f` and keep it running, or start it outside the sandbox or through Tapline’s MCP server.',
  )
}

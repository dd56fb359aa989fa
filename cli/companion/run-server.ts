import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import spawn from 'cross-spawn'
import type { Target } from '../../relay/config.ts'
import type { Assignment } from '../../relay/control/companions.ts'
import { isListening } from '../../relay/dev-server/upstream.ts'
import { errorCode, TaplineError } from '../../relay/errors.ts'
import { clip, paragraph, quote } from '../../relay/plain.ts'
import { endTree, endWithThisProcess, treeOf } from '../process/process-tree.ts'
import { chooseAddress, type Mention, mentionIn } from './address.ts'
import { listeningPorts } from './listening-ports.ts'
import { type Reading, readPrinted } from './printed-lines.ts'
import type { Source } from './source.ts'

const NOT_FOUND = 'was not found'
const LAST_LINES = 12
const MAX_MENTIONS = 20
const POLL_MS = 100
/** If something else was already listening at the target, the command gets this long to fail. */
const FAILING_MS = 1500
/** If the target is known, `start` waits no longer than this, since the phone can wait for a slow server. */
const KNOWN_TARGET_MS = 10_000
const LAST_OUTPUT_MS = 300

/** Runs the developer's command, and reads what it prints. */
export function runServer({ command = [], cwd, target, waitSeconds }: Assignment, reading: Reading): Source {
  const [program = '', ...args] = command
  const wasListening = target ? isListening(target) : Promise.resolve(false)
  const child = spawn(program, args, {
    cwd,
    // Python buffers its output when it writes to a pipe.
    env: { PYTHONUNBUFFERED: '1', ...process.env },
    // Its stdin stays open, because some dev servers exit when stdin closes.
    stdio: 'pipe',
    detached: process.platform !== 'win32',
    windowsHide: true,
  })
  const release = child.pid ? endWithThisProcess(child.pid) : undefined
  const mentions: Mention[] = []
  const lastLines: string[] = []
  let ending: string | undefined

  function onText(line: string): void {
    if (lastLines.push(line) > LAST_LINES) lastLines.shift()
    const mention = mentions.length < MAX_MENTIONS && mentionIn(line.slice(0, 500))
    if (mention) mentions.push(mention)
  }

  const readers = (['stdout', 'stderr'] as const).map((name) => {
    const reader = readPrinted(name, { ...reading, onText })
    child[name]?.setEncoding('utf8').on('data', reader.write)
    return reader
  })
  const closed = once(child, 'close').catch(() => undefined)
  void once(child, 'exit')
    .then(
      ([code, signal]) => (signal ? `was ended by ${signal}` : `exited with code ${code}`),
      (error) => (errorCode(error) === 'ENOENT' ? NOT_FOUND : `could not start (${errorCode(error)})`),
    )
    .then(async (how) => {
      await Promise.race([closed, sleep(LAST_OUTPUT_MS)])
      for (const reader of readers) reader.end()
      ending = how
    })

  function failure(code: string, what: string, hint: string): TaplineError {
    const printed = lastLines.map((line) => `  ${clip(reading.masker.text(line.slice(0, 1000)), 200)}`)
    const message = `The server command ${what}.${printed.length > 0 ? ' It printed last:' : ''}`
    return new TaplineError(code, paragraph(message, ...printed), hint)
  }

  async function findAddress(): Promise<Target | undefined> {
    const startedAt = performance.now()
    let listeningSince: number | undefined
    for (; !ending; await sleep(POLL_MS)) {
      const now = performance.now()
      const waitedMs = now - startedAt
      if (target) {
        const isUp = (await isListening(target)) && (!(await wasListening) || waitedMs > FAILING_MS)
        if (isUp || waitedMs > Math.min(KNOWN_TARGET_MS, waitSeconds * 1000)) return undefined
        continue
      }
      const ports = child.pid ? listeningPorts(treeOf(child.pid)) : []
      if ((ports ?? mentions).length > 0) listeningSince ??= now
      const found = chooseAddress(mentions, ports, now - (listeningSince ?? now))
      if (found && (await isListening(found))) return found
      if (waitedMs <= waitSeconds * 1000) continue
      const hint = 'Give its port too, as in `tapline start 3000 -- <command>`, or raise --timeout.'
      throw failure('no_server_address', `named no address of its own within ${waitSeconds} s`, hint)
    }
    if (ending === NOT_FOUND) {
      const hint =
        'Check its name, and do not put the whole command in quotes. Set a variable before `tapline`, or through `env`.'
      throw failure('server_exited', `${quote(program)} ${ending}`, hint)
    }
    throw failure(
      'server_exited',
      ending,
      'Check that the command works without Tapline and stays in the foreground, then start again.',
    )
  }

  return {
    readers,
    ready: findAddress(),
    ending: () => ending,
    async close() {
      if (child.pid) await endTree(child.pid)
      release?.()
    },
  }
}

import { randomUUID } from 'node:crypto'
import { existsSync, type FSWatcher, readdirSync, renameSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { errorCode, errorMessage, TaplineError } from '../errors.ts'
import { makePrivateFolder, readJson, writeAtomically } from '../store/files.ts'
import { tryWatch } from '../store/follow.ts'
import { isPrivate, temporaryHome, temporaryHomes, writeRefusal } from '../store/home.ts'
import { warn } from '../warn.ts'
import type { Outcome } from './outcome.ts'

/**
 * The inbox is a private temporary folder where commands leave requests as files. It works in a sandbox that forbids
 * both the relay's port and the state folder.
 */

const PICK_UP_MS = 3000
const REPLY_WAIT_MS = 30_000

export interface Inbox {
  /** Undefined if there is no safe temporary folder. */
  folder?: string
  drain(): void
  close(): void
}

/** A request's file disappears when the other side takes or withdraws it. The folder disappears when the relay ends. */
function warnUnlessGone(error: unknown): void {
  if (errorCode(error) !== 'ENOENT') warn('A request in the inbox failed', errorMessage(error))
}

export function serveInbox(name: string, perform: (name: string, input: unknown) => Promise<Outcome>): Inbox {
  let folder: string
  try {
    folder = makePrivateFolder(join(temporaryHome(), 'inbox', name))
  } catch (error) {
    warn('There is no inbox, so commands in a sandbox cannot reach this relay', errorMessage(error))
    return { drain() {}, close() {} }
  }

  async function answer(request: string): Promise<void> {
    const taken = request.replace(/request$/, 'taken')
    // The sender withdraws a request by deleting its file, so taking it and withdrawing it cannot both succeed.
    renameSync(request, taken)
    const { operation = '', input } = readJson<{ operation: string; input: unknown }>(taken) ?? {}
    rmSync(taken)
    writeAtomically(request.replace(/request$/, 'reply'), JSON.stringify(await perform(operation, input)))
  }

  const watchers = new Map<string, FSWatcher | undefined>()

  /**
   * Handles waiting requests. A sandbox that cannot write to the inbox makes its own,
   * of the same name, in its `TMPDIR`.
   */
  function drain(): void {
    const folders = temporaryHomes().map((home) => join(home, 'inbox', name))
    for (const found of folders.filter(isPrivate)) {
      if (!watchers.has(found)) watchers.set(found, tryWatch(found, drain))
      const requests = readdirSync(found).filter((file) => file.endsWith('.request'))
      for (const file of requests) answer(join(found, file)).catch(warnUnlessGone)
    }
  }

  drain()
  return {
    folder,
    drain,
    close() {
      for (const [served, watcher] of watchers) {
        watcher?.close()
        rmSync(served, { recursive: true, force: true })
      }
    },
  }
}

function unreachable(folder: string, cause: string | undefined): TaplineError {
  return new TaplineError(
    'relay_unreachable',
    `The relay runs, but neither its port nor ${folder} can be reached from here (${cause}).`,
    'Let the sandbox write to that folder, or use Tapline’s MCP server.',
  )
}

/** Returns undefined if the relay has gone. */
export async function askThroughInbox(
  folder: string,
  operation: string,
  input: unknown,
): Promise<Outcome | undefined> {
  if (!existsSync(folder)) throw unreachable(folder, 'ENOENT')
  const request = JSON.stringify({ operation, input })
  const refusal = writeRefusal(folder)
  let base = join(folder, randomUUID())
  try {
    if (refusal)
      base = join(makePrivateFolder(join(temporaryHome(), 'inbox', basename(folder))), randomUUID())
    writeAtomically(`${base}.request`, request)
  } catch (error) {
    throw unreachable(folder, refusal ?? errorCode(error))
  }
  for (const startedAt = performance.now(); performance.now() - startedAt < REPLY_WAIT_MS; await sleep(10)) {
    const outcome = readJson<Outcome>(`${base}.reply`)
    if (outcome) {
      rmSync(`${base}.reply`, { force: true })
      return outcome
    }
    if (performance.now() - startedAt > PICK_UP_MS && withdraw(`${base}.request`)) {
      // The relay may not be watching this sandbox's folder. Writing without the relay would split the recording in two.
      if (refusal) throw unreachable(folder, refusal)
      return undefined
    }
    if (!existsSync(folder)) return undefined
  }
  throw new TaplineError('no_reply', 'The relay did not reply.', 'Run `tapline status` to see what was done.')
}

function withdraw(request: string): boolean {
  try {
    rmSync(request)
    return true
  } catch (error) {
    warnUnlessGone(error)
    return false
  }
}

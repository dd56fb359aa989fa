import { readFileSync, readlinkSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { errorCode, TaplineError } from '../errors.ts'
import { PRIVATE_FILE, readJson, retryIfBusy } from './files.ts'

/**
 * The holder keeps a lock alive with a heartbeat, which updates the file's mtime. Pids are unreliable in sandboxes, so
 * a pid is used only to prove that the holder is dead.
 */
export interface Lock {
  release(): void
}

export type Role = 'relay' | 'command' | 'agent'

interface Holder {
  token: string
  role: Role
  pid: number
  /** The host and pid namespace in which `pid` is valid. */
  space: string
}

interface LockOptions {
  role: Role
  waitMs: number
  /** Called if another process took the lock over while this process was frozen. */
  onLost?(): void
}

const BEAT_MS = 1000
const STALE_MS = 3500
const RETRY_MS = 15

function pidSpace(): string {
  try {
    return `${hostname()} ${readlinkSync('/proc/self/ns/pid')}`
  } catch {
    return hostname()
  }
}

function isProvablyDead(holder: Holder | undefined): boolean {
  if (holder?.space !== pidSpace()) return false
  try {
    process.kill(holder.pid, 0)
    // In a container, a process that has exited may stay a zombie, because nothing reaps it.
    return process.platform === 'linux' && /\) Z /.test(readFileSync(`/proc/${holder.pid}/stat`, 'utf8'))
  } catch (error) {
    return errorCode(error) === 'ESRCH'
  }
}

function beatOf(file: string): number | undefined {
  return retryIfBusy(() => statSync(file, { throwIfNoEntry: false }))?.mtimeMs
}

/** A quick guess at who holds the lock. Only `acquireLock` watches the heartbeat for long enough to be sure. */
export function lockHolder(file: string): Role | undefined {
  const holder = readJson<Holder>(file)
  const isBeating = Math.abs(Date.now() - (beatOf(file) ?? 0)) < STALE_MS
  return isBeating && !isProvablyDead(holder) ? holder?.role : undefined
}

function createExclusively(file: string, contents: string): boolean {
  try {
    retryIfBusy(() => writeFileSync(file, contents, { flag: 'wx', mode: PRIVATE_FILE }))
    return true
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false
    throw error
  }
}

/** Returns undefined if the lock is taken, even by a holder that has died. */
export function tryLock(file: string, { role, onLost }: Omit<LockOptions, 'waitMs'>): Lock | undefined {
  const own: Holder = { token: crypto.randomUUID(), role, pid: process.pid, space: pidSpace() }
  if (!createExclusively(file, JSON.stringify(own))) return undefined
  const timer = setInterval(() => {
    try {
      const holder = readJson<Holder>(file)
      if (!holder) createExclusively(file, JSON.stringify(own))
      else if (holder.token === own.token) utimesSync(file, new Date(), new Date())
      else {
        clearInterval(timer)
        onLost?.()
      }
    } catch {
      // The folder is gone or the disk is read-only. The next heartbeat tries again.
    }
  }, BEAT_MS).unref()
  return {
    release() {
      clearInterval(timer)
      if (readJson<Holder>(file)?.token === own.token) rmSync(file, { force: true })
    },
  }
}

export async function acquireLock(file: string, options: LockOptions): Promise<Lock> {
  const startedAt = performance.now()
  let seen = { beat: beatOf(file), at: startedAt }
  for (;;) {
    const lock = tryLock(file, options)
    if (lock) return lock
    const beat = beatOf(file)
    const holder = readJson<Holder>(file)
    const now = performance.now()
    if (beat !== seen.beat) seen = { beat, at: now }
    // Measure how long we have watched without a heartbeat. The file's age would include a laptop's sleep.
    if (isProvablyDead(holder) || now - seen.at > STALE_MS) breakLock(file, beat)
    if (now - startedAt > options.waitMs) {
      throw new TaplineError(
        'locked',
        `Another Tapline ${holder?.role ?? 'process'} (pid ${holder?.pid ?? 'unknown'}) is writing to this session.`,
        'Try again in a moment.',
      )
    }
    await sleep(RETRY_MS)
  }
}

/** Only one waiter may break a lock at a time, or a second could remove the lock that the first has just taken. */
function breakLock(file: string, staleBeat: number | undefined): void {
  const turn = `${file}.break`
  if (createExclusively(turn, '')) {
    if (beatOf(file) === staleBeat) rmSync(file, { force: true })
    rmSync(turn, { force: true })
  } else if (Math.abs(Date.now() - (beatOf(turn) ?? Date.now())) > STALE_MS) rmSync(turn, { force: true })
}

import { spawn, spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

const GRACE_MS = 3000

/** Lists each live process as [pid, parent pid]. On Linux it reads /proc, because many containers have no `ps`. */
function parentage(): number[][] {
  if (process.platform !== 'linux') {
    const { stdout } = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' })
    return (stdout ?? '').split('\n').map((row) => row.trim().split(/\s+/).map(Number))
  }
  return readdirSync('/proc').flatMap((name) => {
    try {
      const parent =
        /^\d+$/.test(name) && /.*\) [^Z] (\d+)/s.exec(readFileSync(`/proc/${name}/stat`, 'utf8'))?.[1]
      return parent ? [[Number(name), Number(parent)]] : []
    } catch {
      return []
    }
  })
}

/** A process and its descendants. */
export function treeOf(pid: number): number[] {
  const all = parentage()
  const tree = new Set([pid])
  for (const member of tree)
    for (const [child, parent] of all) if (child && parent === member) tree.add(child)
  return [...tree]
}

/** Signals each process, and the process group that it leads. */
function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const target of pids.flatMap((member) => [-member, member])) {
    try {
      process.kill(target, signal)
    } catch {
      // The process has already exited, or leads no group.
    }
  }
}

/** Kills a child that leads its own process group, along with that group and any descendant that has left the group. */
export function killTree(pid: number): void {
  if (process.platform === 'win32')
    spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'], { windowsHide: true })
  else signalAll(treeOf(pid), 'SIGKILL')
}

/** Like `killTree`, but first lets the processes shut down cleanly. */
export async function endTree(pid: number): Promise<void> {
  if (process.platform === 'win32') return killTree(pid)
  const tree = treeOf(pid)
  const isAnyAlive = (): boolean => parentage().some(([member = 0]) => tree.includes(member))
  signalAll(tree, 'SIGTERM')
  for (const deadline = performance.now() + GRACE_MS; isAnyAlive() && performance.now() < deadline; )
    await sleep(25)
  signalAll([...new Set(tree.flatMap(treeOf))], 'SIGKILL')
}

/** Arranges for a child's process group to be ended if this process is killed. Returns a function that cancels that. */
export function endWithThisProcess(pid: number): () => void {
  if (process.platform === 'win32') return () => {}
  // The watcher's stdin closes when this process ends, however that happens.
  const watcher = spawn('/bin/sh', ['-c', 'read _; kill -s KILL -- "-$0"', String(pid)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  })
  watcher.on('error', () => {})
  return () => void watcher.kill('SIGKILL')
}

import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'

/** Each process with its parent. `ps` is missing from many containers. */
function parentage(): number[][] {
  if (process.platform !== 'linux') {
    const { stdout } = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' })
    return (stdout ?? '').split('\n').map((row) => row.trim().split(/\s+/).map(Number))
  }
  return readdirSync('/proc').flatMap((name) => {
    try {
      const parent =
        /^\d+$/.test(name) && /.*\) . (\d+)/s.exec(readFileSync(`/proc/${name}/stat`, 'utf8'))?.[1]
      return parent ? [[Number(name), Number(parent)]] : []
    } catch {
      return []
    }
  })
}

/** Ends a child that leads its own process group, with that group and any descendant that has left it. */
export function killTree(pid: number): void {
  if (process.platform === 'win32') {
    spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'], { windowsHide: true })
    return
  }
  const all = parentage()
  const tree = new Set([pid])
  for (const member of tree)
    for (const [child, parent] of all) if (child && parent === member) tree.add(child)
  for (const target of [...tree].flatMap((member) => [-member, member])) {
    try {
      process.kill(target, 'SIGKILL')
    } catch {
      // It has gone already, or leads no group.
    }
  }
}

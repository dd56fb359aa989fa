import { readFileSync } from 'node:fs'

export function isRunning(pid) {
  try {
    process.kill(pid, 0)
    // In a container, there may be no init process to reap an orphan, so a zombie counts as exited.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

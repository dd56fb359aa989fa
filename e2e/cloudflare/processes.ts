import { readFileSync } from 'node:fs'

export function isRunning(pid) {
  try {
    process.kill(pid, 0)
    // In a container, nothing may collect an orphan that has exited.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

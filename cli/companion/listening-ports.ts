import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync, readlinkSync } from 'node:fs'

const LISTENING = '0A'

/** The TCP ports on which these processes listen. Returns undefined if the system cannot tell. */
export function listeningPorts(pids: number[]): number[] | undefined {
  if (process.platform === 'linux') return fromProc(pids)
  const lsof = spawnSync('lsof', ['-a', '-nP', '-p', pids.join(), '-iTCP', '-sTCP:LISTEN', '-Fn'], {
    encoding: 'utf8',
  })
  if (lsof.error) return undefined
  return [...new Set([...lsof.stdout.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port)))]
}

function fromProc(pids: number[]): number[] | undefined {
  const tables = ['tcp', 'tcp6'].flatMap(
    (name) => ifThere(() => readFileSync(`/proc/net/${name}`, 'utf8')) ?? [],
  )
  if (tables.length === 0) return undefined
  const held = new Set(
    pids.flatMap((pid) =>
      (ifThere(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((descriptor) =>
        ifThere(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`)),
      ),
    ),
  )
  const ports = tables
    .flatMap((table) => table.split('\n'))
    .map((row) => row.trim().split(/\s+/))
    .filter((columns) => columns[3] === LISTENING && held.has(`socket:[${columns[9]}]`))
    .map(([, address = '']) => Number.parseInt(address.split(':')[1] ?? '', 16))
  return [...new Set(ports)]
}

/** A process may end, or close a file, at any moment. */
function ifThere<Value>(read: () => Value): Value | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}

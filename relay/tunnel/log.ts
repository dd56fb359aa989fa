import { appendFileSync, statSync, writeFileSync } from 'node:fs'

const MAX_FILE_BYTES = 1024 * 1024
const MAX_LINE_LENGTH = 2_000
const TAIL_LINES = 60

export interface Log {
  path: string
  /** The latest lines of this run. */
  tail: string[]
  write(line: string): void
}

/** A bounded, redacted copy of what cloudflared prints. When the file is full, it is replaced with the latest lines. */
export function openLog(path: string, redact: (text: string) => string): Log {
  const tail: string[] = []
  let bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0

  function save(line: string): void {
    const full = bytes >= MAX_FILE_BYTES
    const text = `${full ? tail.join('\n') : line}\n`
    const write = full ? writeFileSync : appendFileSync
    write(path, text, { mode: 0o600 })
    bytes = (full ? 0 : bytes) + Buffer.byteLength(text)
  }

  return {
    path,
    tail,
    write(raw) {
      // Redact before truncating, because half a secret would no longer match.
      const line = redact(raw).slice(0, MAX_LINE_LENGTH)
      if (tail.push(line) > TAIL_LINES) tail.shift()
      try {
        save(line)
      } catch {
        // A full disk is no reason to lose the tunnel.
      }
    },
  }
}

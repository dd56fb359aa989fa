import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

/** All that the relay has stored: the log, and the files beside it. */
export function recorded({ logFile }) {
  const entries = readdirSync(dirname(logFile), { recursive: true, withFileTypes: true })
  const files = entries.filter((entry) => entry.isFile() && /\.(?:nd)?json$/.test(entry.name))
  return files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')).join('\n')
}

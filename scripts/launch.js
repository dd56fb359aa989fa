// Runs the command for a plugin host, which copies the repository and builds nothing.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const cli = new URL('../dist/cli.js', import.meta.url)
if (!existsSync(cli)) {
  // Standard output belongs to the MCP protocol.
  spawnSync(process.execPath, [fileURLToPath(new URL('prepare.js', import.meta.url))], {
    stdio: ['ignore', 2, 2],
  })
}
await import(cli.href)

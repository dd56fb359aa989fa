// Installs the last commit in each way that a user might, and runs the result: npm can exit 0 and leave a dead link.
// It needs the registry, so `npm test` leaves it out.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { npm, ROOT, run, tool } from './run.js'

const folder = mkdtempSync(join(tmpdir(), 'tapline-install-'))
process.on('exit', () => rmSync(folder, { recursive: true, force: true }))
const commit = execFileSync('git', ['rev-parse', 'HEAD'], { cwd: ROOT, encoding: 'utf8' }).trim()
const git = `git+${pathToFileURL(ROOT)}#${commit}`
npm(['pack', git, '--silent'], folder)
const tarball = join(folder, readdirSync(folder)[0] ?? '')
const isWindows = process.platform === 'win32'

for (const [name, source] of Object.entries({ tarball, git })) {
  const prefix = join(folder, `${name}-global`)
  npm(['install', '--global', '--prefix', prefix, source], folder)
  run([join(prefix, isWindows ? '' : 'bin', 'tapline'), '--version'], { shell: isWindows })

  const cwd = join(folder, `${name}-local`)
  mkdirSync(cwd)
  writeFileSync(join(cwd, 'package.json'), '{"type":"module"}')
  writeFileSync(
    join(cwd, 'app.ts'),
    "import { log } from 'tapline/h5'\nimport { connect } from 'tapline/node'\nconnect()\nlog('x')",
  )
  npm(['install', source], cwd)
  run([join(cwd, 'node_modules', '.bin', 'tapline'), '--version'], { shell: isWindows })
  run([...tool('typescript', 'tsc'), '--strict', '--module', 'nodenext', 'app.ts'], { cwd })
  run([process.execPath, 'app.js'], { cwd })
  console.log(`Installing from a ${name} source works, with and without --global.`)
}

// `npm run test:install`: installs the last commit in each way that a user might, and uses the result, since npm can
// exit 0 and leave a dead link. It needs the registry, so `npm test` leaves it out.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { installPackages, npm, ROOT, run, tool } from './run.js'

const checks = join(ROOT, 'e2e', 'install')
installPackages()
installPackages(join(ROOT, 'e2e', 'agent'))
installPackages(join(checks, 'tools'))

const folder = mkdtempSync(join(tmpdir(), 'tapline-pack-'))
process.on('exit', () => rmSync(folder, { recursive: true, force: true }))
const commit = execFileSync('git', ['rev-parse', 'HEAD'], { cwd: ROOT, encoding: 'utf8' }).trim()
const git = `git+${pathToFileURL(ROOT)}#${commit}`
npm(['pack', git, '--silent'], folder)
const tarball = join(folder, readdirSync(folder)[0] ?? '')

run([...tool('@playwright/test', 'playwright'), 'test', '--config', checks, ...process.argv.slice(2)], {
  env: { ...process.env, INSTALL_SOURCES: JSON.stringify({ tarball, git }) },
})

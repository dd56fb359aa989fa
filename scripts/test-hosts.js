// `npm run test:hosts`: has the real Codex, Pi and skills programs load what we ship, offline. They are large.
import { join } from 'node:path'
import { build, installPackages, ROOT, run, tool } from './run.js'

if (Number(process.versions.node.split('.')[0]) < 22) {
  console.error('Pi and the skills program need Node 22.20 or later. Run this with one.')
  process.exit(1)
}
const folder = join(ROOT, 'e2e', 'hosts', 'real')
installPackages()
installPackages(folder)
build()
run([...tool('@playwright/test', 'playwright'), 'test', '--config', folder, ...process.argv.slice(2)])

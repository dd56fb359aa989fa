// `npm test`: installs what is missing, the browsers included, then runs every check but the long ones.
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { findFirefox, findOnPath, findSystemChromium, hasWebKitDriver } from './browsers.js'
import { attempt, build, installPackages, npm, ROOT, tool } from './run.js'

installPackages()
// Packages that only one suite needs are kept out of the main install.
for (const name of readdirSync(join(ROOT, 'e2e'))) {
  if (existsSync(join(ROOT, 'e2e', name, 'package.json'))) installPackages(join(ROOT, 'e2e', name))
}
await installChromium()
// If either browser cannot be installed, the run ends by naming the suites that it had to skip.
if (!hasWebKitDriver()) installFromDebian(['webkit2gtk-driver', 'xvfb'])
if (!findFirefox()) installFromDebian(['firefox-esr'])

build()
for (const check of ['lint', 'typecheck', 'test:unit', 'test:e2e']) npm(['run', check])

async function installChromium() {
  if (findSystemChromium()) return
  const { chromium } = await import('@playwright/test')
  const download = [...tool('@playwright/test', 'playwright'), 'install', 'chromium']
  // A download is of no use on a system that lacks the libraries it needs.
  const starts = () => {
    const path = chromium.executablePath()
    return existsSync(path) && (process.platform !== 'linux' || attempt([path, '--version']))
  }
  if (starts() || (attempt(download, { timeout: 180_000 }) && starts())) return
  if (installFromDebian(['chromium']) && findSystemChromium()) return
  console.error(
    'The tests need Chromium. Install Chrome or Chromium, or run: npx playwright install --with-deps chromium',
  )
  process.exit(1)
}

/** @param {string[]} packages */
function installFromDebian(packages) {
  if (process.getuid?.() !== 0 || !findOnPath('apt-get')) return false
  const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } }
  attempt(['apt-get', 'update', '-qq'], options)
  return attempt(['apt-get', 'install', '-qqy', '--no-install-recommends', ...packages], options)
}

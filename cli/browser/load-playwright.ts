import { createRequire } from 'node:module'
import { join } from 'node:path'
import type * as Playwright from '@playwright/test'
import { TaplineError } from '../../relay/errors.ts'
import { shellWords } from '../../relay/model/triggers.ts'
import { findInstalledChrome } from './installed-chrome.ts'

export type PlaywrightModule = typeof Playwright

const PACKAGES = ['@playwright/test', 'playwright/test']
/**
 * The folder in `node_modules` for a spare Playwright, if the project has none. A plain `npm install` would rearrange
 * the project's own packages, and it fails if pnpm installed them.
 */
const SPARE_FOLDER = '.cache/tapline'

const spareCopies = new WeakMap<PlaywrightModule, string>()

function loadFrom(file: string): PlaywrightModule | undefined {
  const load = createRequire(file)
  for (const name of PACKAGES) {
    try {
      load.resolve(name)
    } catch {
      continue
    }
    return load(name)
  }
  return undefined
}

/** Prefers the project's Playwright, which its scripts were written for. Falls back to Tapline's, or the spare copy. */
export function loadPlaywright(cwd: string, browser: string): PlaywrightModule {
  const manifest = join(cwd, 'package.json')
  const usual = loadFrom(manifest) ?? loadFrom(import.meta.url)
  if (usual) return usual
  for (const modules of createRequire(manifest).resolve.paths('playwright') ?? []) {
    const folder = join(modules, SPARE_FOLDER)
    const spare = loadFrom(join(folder, 'package.json'))
    if (!spare) continue
    spareCopies.set(spare, folder)
    return spare
  }
  const prefix = `--prefix node_modules/${SPARE_FOLDER}`
  const hasBrowser = browser === 'chromium' && findInstalledChrome(process.env)
  const andBrowser = hasBrowser ? '' : ` && npx ${prefix} playwright install ${browser}`
  throw new TaplineError(
    'no_playwright',
    'This needs Playwright, which the project does not have.',
    `Run \`npm install ${prefix} @playwright/test${andBrowser}\`.`,
  )
}

/** The command that downloads browsers for this copy of Playwright. Each version needs its own. */
export function browserInstaller(playwright: PlaywrightModule): string {
  const folder = spareCopies.get(playwright)
  if (!folder) return 'npx playwright install'
  return `npx --prefix ${process.platform === 'win32' ? `"${folder}"` : shellWords([folder])} playwright install`
}

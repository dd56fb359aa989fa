import { existsSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { findInstalledChrome } from '../browser/installed-chrome.ts'
import type { Finding, Situation } from './check.ts'

export function checkBrowser({ env }: Situation): Finding {
  const path = findInstalledChrome(env) ?? playwrightBrowsers(env)[0]
  if (path) return { state: 'ok', message: path }
  return {
    state: 'warn',
    message: 'No Chrome, Chromium or Edge was found. Only attempts in a browser on this computer need one.',
    hint: 'Install Chrome, or run `npx playwright install chromium`.',
  }
}

function playwrightBrowsers(env: NodeJS.ProcessEnv): string[] {
  const caches = [join(homedir(), '.cache'), join(homedir(), 'Library', 'Caches'), env.LOCALAPPDATA]
  return [env.PLAYWRIGHT_BROWSERS_PATH, ...caches.map((cache) => cache && join(cache, 'ms-playwright'))]
    .flatMap((folder) => (folder && existsSync(folder) ? [folder] : []))
    .flatMap((folder) =>
      readdirSync(folder).flatMap((name) => (/^chromium/.test(name) ? [join(folder, name)] : [])),
    )
}

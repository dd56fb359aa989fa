import { existsSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import type { Finding, Situation } from './check.ts'

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge']
const MACOS_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge']
const WINDOWS_APPS = ['Google/Chrome/Application/chrome.exe', 'Microsoft/Edge/Application/msedge.exe']

export function checkBrowser({ env }: Situation): Finding {
  const path = [...installedBrowsers(env), ...playwrightBrowsers(env)].find((place) => existsSync(place))
  if (path) return { state: 'ok', message: path }
  return {
    state: 'warn',
    message: 'No Chrome, Chromium or Edge was found. Only attempts in a browser on this computer need one.',
    hint: 'Install Chrome, or run `npx playwright install chromium`.',
  }
}

function installedBrowsers(env: NodeJS.ProcessEnv): string[] {
  const under = (folders: (string | undefined)[], names: string[]) =>
    folders.flatMap((folder) => (folder ? names.map((name) => join(folder, name)) : []))
  return [
    ...under((env.PATH ?? '').split(delimiter), PROGRAMS),
    ...MACOS_APPS.map((name) => `/Applications/${name}.app`),
    ...under([env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA], WINDOWS_APPS),
  ]
}

function playwrightBrowsers(env: NodeJS.ProcessEnv): string[] {
  const caches = [join(homedir(), '.cache'), join(homedir(), 'Library', 'Caches'), env.LOCALAPPDATA]
  return [env.PLAYWRIGHT_BROWSERS_PATH, ...caches.map((cache) => cache && join(cache, 'ms-playwright'))]
    .flatMap((folder) => (folder && existsSync(folder) ? [folder] : []))
    .flatMap((folder) =>
      readdirSync(folder).flatMap((name) => (/^chromium/.test(name) ? [join(folder, name)] : [])),
    )
}

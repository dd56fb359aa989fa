import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

const PROGRAMS = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'microsoft-edge']
const MACOS_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge']
const WINDOWS_APPS = ['Google/Chrome/Application/chrome.exe', 'Microsoft/Edge/Application/msedge.exe']

/** The executable of a Chrome, Chromium or Edge on this computer. */
export function findInstalledChrome(env: NodeJS.ProcessEnv): string | undefined {
  const under = (folders: (string | undefined)[], names: string[]): string[] =>
    folders.flatMap((folder) => (folder ? names.map((name) => join(folder, name)) : []))
  return [
    ...under((env.PATH ?? '').split(delimiter), PROGRAMS),
    ...MACOS_APPS.map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`),
    ...under([env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA], WINDOWS_APPS),
  ].find((path) => existsSync(path))
}

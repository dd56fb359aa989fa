import type * as Playwright from '@playwright/test'
import * as z from 'zod'
import { errorMessage, TaplineError, UsageError } from '../../relay/errors.ts'
import { flag, toggle } from '../../relay/operations/fields.ts'
import { phase, seconds, text } from '../../relay/operations/inputs.ts'
import { findInstalledChrome } from './installed-chrome.ts'
import { browserInstaller, type PlaywrightModule } from './load-playwright.ts'

/** Chrome DevTools' presets: latency in ms, and kilobits a second down and up. */
const NETWORKS = {
  'slow-3g': [2000, 400, 400],
  'slow-4g': [563, 1440, 675],
  '4g': [165, 8100, 1350],
} as const
const lowerCased = (typed: unknown): unknown => (typeof typed === 'string' ? typed.toLowerCase() : typed)
const browserName = z.preprocess(
  lowerCased,
  z.enum(['chromium', 'webkit', 'firefox'], { error: 'use chromium, webkit or firefox' }),
)
const networkName = z.preprocess(
  lowerCased,
  z.enum(['slow-3g', 'slow-4g', '4g'], { error: 'use slow-3g, slow-4g or 4g' }),
)
const slowdown = z.coerce.number({ error: 'use a number such as 4' }).min(1).max(20)
const artifact = z.union([z.boolean(), text(2000)]).optional()

export const browserInput = z.object({
  phase: flag('<phase>', 'capture, pre-fix (the default) or post-fix', phase.optional()),
  url: flag('<url>', 'the app', text(2000).optional(), { note: 'default: the session’s dev server' }),
  device: flag('<name>', 'one of Playwright’s devices, such as "Pixel 7"', text(100).optional()),
  browser: flag('<name>', 'chromium (the default), webkit or firefox', browserName.default('chromium')),
  headed: toggle('show the browser'),
  storageState: flag('<file>', 'cookies and storage, as Playwright saves them', text(2000).optional()),
  network: flag('<speed>', 'slow-3g, slow-4g or 4g', networkName.optional()),
  cpu: flag('<factor>', 'slow the CPU by this much', slowdown.optional()),
  trace: flag('[file]', 'save a Playwright trace', artifact),
  screenshot: flag('[file]', 'save a screenshot of the end', artifact),
  timeout: flag('<s>', 'for the whole script', seconds.default(60), { note: 'default: 60' }),
})
export type BrowserInput = z.output<typeof browserInput>

export function deviceOptions(
  { devices }: PlaywrightModule,
  typed: string,
): Playwright.BrowserContextOptions {
  const squash = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, '')
  const name = Object.keys(devices).find((known) => squash(known) === squash(typed))
  if (name) return { ...devices[name] }
  const near = Object.keys(devices).filter(
    (known) => squash(known).startsWith(squash(typed).slice(0, 4)) && !known.endsWith('landscape'),
  )
  throw new UsageError(
    'unknown_device',
    `Playwright has no device called ${JSON.stringify(typed)}.`,
    `Try ${near.slice(-5).join(', ') || 'Pixel 7 or iPhone 15'}.`,
  )
}

export async function launchBrowser(
  playwright: PlaywrightModule,
  { browser, headed, network, cpu }: BrowserInput,
): Promise<Playwright.Browser> {
  if (browser !== 'chromium' && (network || cpu))
    throw new UsageError(
      'conflicting_flags',
      'Only Chromium can slow the network and the CPU.',
      'Leave out --browser.',
    )
  const executablePath = browser === 'chromium' ? findInstalledChrome(process.env) : undefined
  try {
    // Tapline closes the browser itself on Ctrl-C, after it has recorded the attempt.
    return await playwright[browser].launch({
      executablePath,
      headless: !headed,
      handleSIGINT: false,
      handleSIGTERM: false,
    })
  } catch (error) {
    const message = errorMessage(error)
    if (/Executable doesn't exist/.test(message))
      throw new TaplineError(
        'no_browser',
        `There is no ${browser} on this computer.`,
        `Run \`${browserInstaller(playwright)} ${browser}\`.`,
      )
    const hint = headed
      ? 'Leave out --headed if there is no display.'
      : `Run \`${browserInstaller(playwright)} --with-deps ${browser}\`, outside any sandbox.`
    throw new TaplineError(
      'browser_failed',
      `The browser could not start: ${message.split('\n', 1)[0]}`,
      hint,
    )
  }
}

export async function slowDown(page: Playwright.Page, { network, cpu }: BrowserInput): Promise<void> {
  if (!network && !cpu) return
  const session = await page.context().newCDPSession(page)
  if (cpu) await session.send('Emulation.setCPUThrottlingRate', { rate: cpu })
  if (!network) return
  const [latency, down, up] = NETWORKS[network]
  await session.send('Network.enable')
  await session.send('Network.emulateNetworkConditions', {
    offline: false,
    latency,
    downloadThroughput: down * 125,
    uploadThroughput: up * 125,
  })
}

/** Makes a browser like the phone. docs/replay-world.md describes each part. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { BrowserContextOptions } from '@playwright/test'
import type { DeviceScript, World } from '../../../../probes/core/replay/world.ts'
import type { Tab } from '../base/tab.ts'
import { restoreStyles } from './styles.ts'
import { deviceScriptFor, workerPrelude } from './workers.ts'

export { restoreStoredData } from './stored.ts'
export { restoreWorkers, workerPrelude } from './workers.ts'

/** The longest wait for a page to advance its clock. A blocked page advances it once it is unblocked. */
const SKIP_WAIT_MS = 5000

/** The settings that must be given when a browser context is created. */
export function contextOptions({ settings }: World): BrowserContextOptions {
  const { viewport, screen, hasTouch, pixelRatio, userAgent, language, timeZone } = settings
  return {
    viewport,
    screen,
    hasTouch,
    isMobile: hasTouch,
    deviceScaleFactor: pixelRatio,
    userAgent,
    // A browser's locale takes no extension, such as `-u-nu-arab`. The page's script applies those.
    locale: language && new Intl.Locale(language).baseName,
    timezoneId: timeZone,
    colorScheme: settings.dark ? 'dark' : 'light',
    reducedMotion: settings.reducedMotion ? 'reduce' : 'no-preference',
    contrast: settings.moreContrast ? 'more' : 'no-preference',
    extraHTTPHeaders: settings.dataSaver ? { 'Save-Data': 'on' } : undefined,
    serviceWorkers: 'block',
  }
}

/** Call this after `restoreStoredData`. Its script runs after the probe's, so the probe keeps the real clock and built-ins. */
export async function restoreDevice(tab: Tab, world: World): Promise<void> {
  const given: DeviceScript = {
    ...deviceScriptFor(world),
    ...(await restoreStyles(tab, world.settings)),
    prelude: workerPrelude(tab, world),
  }
  await tab.context.addInitScript(tab.pageScript('world', given))
  tab.pace.onSkip((ms) => {
    const skip = `self[Symbol.for('tapline.replay.skip')]?.(${ms})`
    const skips = tab.context
      .pages()
      .flatMap((page) => [
        ...page.frames().map((frame) => frame.evaluate(skip)),
        ...page.workers().map((worker) => worker.evaluate(skip)),
      ])
    return Promise.race([Promise.allSettled(skips), sleep(SKIP_WAIT_MS, undefined, { ref: false })])
  })
}

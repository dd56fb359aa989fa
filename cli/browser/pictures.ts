import type { Browser } from '@playwright/test'
import { errorMessage, TaplineError } from '../../relay/errors.ts'
import { screenAt } from '../../relay/model/film/film.ts'
import type { DrawMoments, FilmMoment, Picture } from '../../relay/operations/pictures.ts'
import { stagePage } from '../../relay/viewer/stage-page.ts'
import { loadPlaywright } from './load-playwright.ts'
import { browserInput, launchBrowser } from './playwright.ts'

const DRAW_MS = 30_000
/** Pictures are drawn at twice the page's size, to be readable, but within this limit, the largest that models accept. */
const MAX_PIXELS = 2000

async function draw(browser: Browser, { film, at }: FilmMoment): Promise<Picture> {
  const { width, height } = screenAt(film, at)
  const context = await browser.newContext({
    viewport: { width: Math.round(width), height: Math.round(height) },
    deviceScaleFactor: Math.min(2, MAX_PIXELS / Math.max(width, height)),
    colorScheme: film.look.dark ? 'dark' : 'light',
    offline: true,
    serviceWorkers: 'block',
    acceptDownloads: false,
  })
  await context.route('**', (route) => route.abort())
  const page = await context.newPage()
  await page.setContent(stagePage().html)
  const drawn = await page.evaluate(
    ([json, moment]) => (globalThis as unknown as Stage).stage.draw(json, moment),
    [JSON.stringify(film), at] as const,
  )
  return { ...drawn, png: await page.screenshot({ caret: 'initial' }) }
}

/** What relay/viewer/page/stage/main.ts exports. */
interface Stage {
  stage: { draw(filmJson: string, at: number): Promise<Omit<Picture, 'png'>> }
}

/** Draws in a browser that refuses every request. Playwright is looked for in `folder`, and then beside Tapline. */
export const drawMoments: DrawMoments = async (moments, folder) => {
  const browser = await launchBrowser(loadPlaywright(folder, 'chromium'), browserInput.parse({}))
  // A hostile page could take for ever to draw.
  const timer = setTimeout(() => void browser.close(), DRAW_MS)
  try {
    return await Promise.all(moments.map((moment) => draw(browser, moment)))
  } catch (error) {
    const why = browser.isConnected() ? errorMessage(error).split('\n', 1)[0] : 'it took too long'
    throw new TaplineError(
      'draw_failed',
      `The screen could not be drawn: ${why}.`,
      'Without --image, `tapline screen` prints its text.',
    )
  } finally {
    clearTimeout(timer)
    await browser.close()
  }
}

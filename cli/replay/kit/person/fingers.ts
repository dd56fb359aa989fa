/** Sends real input events through the browser, as far as each engine allows. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { PathPoint, Point, SwipeOptions } from '../../../../probes/core/replay/steps.ts'
import type { Tab } from '../base/tab.ts'
import type { Eyes } from './eyes.ts'

export interface Fingers {
  tap(point: Point, options: { mouse?: boolean; isRepeat?: boolean }): Promise<void>
  /** Presses down, follows the path, and lifts. */
  stroke(from: Point, path: PathPoint[], options: SwipeOptions): Promise<void>
  /** Shows the text that an input method has composed so far. */
  draft(text: string): Promise<void>
}

type Phase = 'start' | 'move' | 'end'

/** If a finger rests this long before lifting, the list does not keep scrolling. */
const REST_MS = 120
/** Chromium treats a tap this soon after a fling as stopping the fling, and sends no click. */
const FLING_MS = 800
const TOUCH_TYPES = { start: 'touchStart', move: 'touchMove', end: 'touchEnd' } as const

export async function createFingers({ page, context }: Tab, eyes: Eyes): Promise<Fingers> {
  const isChromium = context.browser()?.browserType().name() === 'chromium'
  const devTools = isChromium ? await context.newCDPSession(page) : undefined
  let flungAt = -Infinity

  async function touch(phase: Phase, [x, y]: Point, restMs = 0): Promise<unknown> {
    if (!devTools) return eyes.inPage('touch', phase, [x, y])
    const touchPoints = phase === 'end' ? [] : [{ x, y }]
    // Fake the rest with a later timestamp instead of waiting, because the list did not stand still on the phone.
    const timestamp = restMs ? (Date.now() + restMs) / 1000 : undefined
    return devTools.send('Input.dispatchTouchEvent', { type: TOUCH_TYPES[phase], touchPoints, timestamp })
  }

  async function drag(phase: Phase, [x, y]: Point): Promise<void> {
    if (phase === 'end') return page.mouse.up()
    await page.mouse.move(x, y)
    if (phase === 'start') await page.mouse.down()
  }

  async function click([x, y]: Point, clickCount: number): Promise<void> {
    await page.mouse.move(x, y)
    await page.mouse.down({ clickCount })
    await page.mouse.up({ clickCount })
  }

  return {
    async tap(point, { mouse, isRepeat }) {
      if (mouse) return click(point, isRepeat ? 2 : 1)
      const flingLeft = flungAt + FLING_MS - performance.now()
      if (flingLeft > 0) await sleep(flingLeft)
      await page.touchscreen.tap(...point).catch((error) => {
        // This context has no touch screen, so click instead.
        if (!String(error).includes('hasTouch')) throw error
        return click(point, isRepeat ? 2 : 1)
      })
    },

    async stroke([x, y], path, { mouse, scrolls }) {
      const act = mouse ? drag : touch
      const startedAt = performance.now()
      let point: Point = [x, y]
      await act('start', point)
      for (const [dx, dy, ms] of path) {
        await sleep(Math.max(0, startedAt + ms - performance.now()))
        if (point[0] === x + dx && point[1] === y + dy) continue
        point = [x + dx, y + dy]
        await act('move', point)
      }
      await act('end', point, scrolls ? REST_MS : 0)
      if (devTools && !mouse && !scrolls && path.length > 1) flungAt = performance.now()
    },

    async draft(text) {
      await devTools?.send('Input.imeSetComposition', {
        text,
        selectionStart: text.length,
        selectionEnd: text.length,
      })
    },
  }
}

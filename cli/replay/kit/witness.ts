import { setTimeout as sleep } from 'node:timers/promises'
import { includesText } from '../../../probes/core/replay/shown-text.ts'
import { watchLoads } from './base/loads.ts'
import type { Tab } from './base/tab.ts'

/** What the page has done so far, for a saved test's assertion. */
export interface Witness {
  /** Whether this text could be seen at any time, however briefly. */
  showed(text: string): Promise<boolean>
  /** The longest time for which the page was blocked, in ms. */
  longestFreeze(options?: { whileLoading?: boolean }): Promise<number>
  /** The messages of uncaught errors, and of those that were logged. */
  errors(): Promise<string[]>
  /** Uncaught errors, and the app's pages and scripts that did not load, except any that contain a text in `except`. */
  mishaps(options?: { except?: string[] }): Promise<string[]>
  /** Forgets everything so far, except what is on screen now. */
  forget(): void
}

interface News {
  text?: string
  blockedMs?: number
  wasLoading?: boolean
}

const BINDING = '__taplineWitness'
/** Long enough for the page to check its screen again, which it does every 50 ms. */
const NEXT_LOOK_MS = 150

/** Call this before `restoreDevice`, so that the witness keeps the real clock. */
export async function createWitness({ context, page, origin, pageScript }: Tab): Promise<Witness> {
  let news: News[] = []
  let errors: string[] = []
  let uncaught: string[] = []
  const failedLoads = watchLoads(page, origin)
  await context.exposeFunction(BINDING, (one: News) => void news.push(one))
  await context.addInitScript(pageScript('witness', BINDING))
  page.on('pageerror', ({ message }) => errors.push(message))
  page.on('pageerror', ({ message }) => uncaught.push(message))
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()))

  /** Waits for the page's latest reports. A blocked page replies only once it is unblocked. */
  async function catchUp(): Promise<void> {
    await page.evaluate('0')
    await sleep(NEXT_LOOK_MS)
  }

  return {
    async showed(wanted) {
      await catchUp()
      return news.some(({ text = '' }) => includesText(text, wanted))
    },
    async longestFreeze({ whileLoading = false } = {}) {
      await catchUp()
      const counted = news.filter(({ wasLoading }) => whileLoading || !wasLoading)
      return counted.reduce((longest, { blockedMs = 0 }) => Math.max(longest, Math.round(blockedMs)), 0)
    },
    async errors() {
      await catchUp()
      return errors
    },
    async mishaps({ except = [] } = {}) {
      await catchUp()
      const loads = failedLoads.map(({ url, how }) => `${new URL(url).pathname} (${how})`)
      return [...loads, ...uncaught].filter((mishap) => !except.some((known) => mishap.includes(known)))
    },
    forget() {
      uncaught = []
      news = news.filter(({ text }) => text !== undefined).slice(-1)
      errors = []
    },
  }
}

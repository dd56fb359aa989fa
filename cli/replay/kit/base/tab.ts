/**
 * The kit plays a plan in a browser. It uses only Playwright's objects and Node, because `replay --out` copies it
 * beside a test that must run without Tapline.
 */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { BrowserContext, Page } from '@playwright/test'
import { createPace, type Pace } from './pace.ts'

/** Where a plan is played. The page has loaded nothing yet. */
export interface Tab {
  context: BrowserContext
  page: Page
  /** Where the app is served now. */
  origin: string
  pace: Pace
  /** The code of `probes/replay/scripts/<name>.ts`, which reads `argument` as `given`. */
  pageScript(name: string, argument: unknown): string
}

export function prepareTab(page: Page, origin: string, scriptsFolder: string): Tab {
  return {
    context: page.context(),
    page,
    origin,
    pace: createPace(),
    pageScript(name, argument) {
      const code = readFileSync(join(scriptsFolder, `${name}.js`), 'utf8')
      // Use JSON.parse, because in an object literal a recorded key named `__proto__` would set the prototype.
      const given = `JSON.parse(${JSON.stringify(JSON.stringify(argument ?? null))})`
      return `(function(given){${code}\n})(${given})\n//# sourceURL=/__tapline/replay/${name}.js\n`
    },
  }
}

/** Playwright has no init script for workers, so the phone's settings are prepended to each worker's script. */
import type { DeviceScript, World } from '../../../../probes/core/replay/world.ts'
import { fulfillWithBody } from '../base/fulfill.ts'
import type { Tab } from '../base/tab.ts'

const PRELUDE_PATH = '/__tapline/replay/prelude.js'
/** The `world-workers` script sets this cookie on the path of a worker's script. Its value is the worker's type. */
const WORKER_COOKIE = 'tapline_replay_worker'
/** What must stay at the top of a script: a hashbang, and `'use strict'` after any comments. */
const PROLOGUE = /^(?:#!.*\n)?(?:(?:\s|\/\/.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*(['"])use strict\1)?/

export function deviceScriptFor({ settings, lacks, loads }: World): DeviceScript {
  const now = Date.now()
  return { settings, lacks, aheadMs: (loads[0]?.now ?? now) - now }
}

/** Code to run in each worker before the app's first line. */
export function workerPrelude(tab: Tab, world: World): string {
  // Drop the sourceURL: this code becomes part of the app's script, which must keep its own name.
  return tab.pageScript('world', deviceScriptFor(world)).replace(/\/\/# sourceURL=.*\n$/, '')
}

/** Adds `before` and `workerPrelude` to workers, for runs in which nothing else does, such as a test without Tapline. */
export async function restoreWorkers(tab: Tab, world: World, before = ''): Promise<void> {
  const { context, origin } = tab
  const prelude = `${before};${workerPrelude(tab, world)}`
  await context.addInitScript(tab.pageScript('world-workers', WORKER_COOKIE))
  await context.route(
    (url) => url.origin === origin,
    async (route) => {
      const request = route.request()
      const { pathname } = new URL(request.url())
      if (pathname === PRELUDE_PATH) return route.fulfill({ contentType: 'text/javascript', body: prelude })
      if (!['script', 'other'].includes(request.resourceType())) return route.fallback()
      try {
        const cookies = await context.cookies(request.url())
        const type = cookies.find(({ name, path }) => name === WORKER_COOKIE && path === pathname)?.value
        if (!type) return await route.fallback()
        const response = await route.fetch({ maxRedirects: 0 })
        // A page or a module may load the same file, and has no `importScripts`.
        const load =
          type === 'module' ? `;import"${PRELUDE_PATH}";` : `;try{importScripts("${PRELUDE_PATH}")}catch{}`
        const body = (await response.text()).replace(PROLOGUE, (prologue) => prologue + load)
        await fulfillWithBody(route, response, body)
      } catch {
        // A request may still be under way as the browser closes.
        await route.abort().catch(() => {})
      }
    },
  )
}

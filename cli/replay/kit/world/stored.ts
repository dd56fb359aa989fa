import type { StoredScript, World } from '../../../../probes/core/replay/world.ts'
import type { Tab } from '../base/tab.ts'

const PROGRESS_COOKIE = 'tapline_replay'
const EMPTY_PAGE = '/__tapline/replay/empty'

/** The script that this adds runs before the probe's, so the probe sees the data as already stored. */
export async function restoreStoredData(tab: Tab, world: World): Promise<void> {
  const { context, origin } = tab
  const { loads, blocked } = world
  await restoreDatabases(tab, world)
  await restoreCookies(tab, world)
  // This value means that no page has loaded yet.
  await context.addCookies([{ name: PROGRESS_COOKIE, value: '-1_0', url: origin }])
  const given: StoredScript = { loads, blocked, origin, cookie: PROGRESS_COOKIE }
  await context.addInitScript(tab.pageScript('world-stored', given))
}

/** The page's script sets the cookies too, but the server must get them with the first request. */
async function restoreCookies({ context, origin }: Tab, { loads }: World): Promise<void> {
  const given = new Set((await context.cookies(origin)).map(({ name }) => name))
  const cookies = (loads[0]?.items ?? []).filter(
    ({ area, key, isMasked }) => area === 'cookie' && !(isMasked && given.has(key)),
  )
  // Add the cookies one by one, so that a cookie that the browser refuses does not fail the others.
  await Promise.allSettled(
    cookies.map(({ key: name, value = '' }) => context.addCookies([{ name, value, url: origin }])),
  )
}

/** IndexedDB cannot be filled synchronously, so an empty page on the app's origin fills it before the app loads. */
async function restoreDatabases({ context, origin, pageScript }: Tab, { databases }: World): Promise<void> {
  if (databases.length === 0) return
  const page = await context.newPage()
  try {
    await page.route('**', (route) => route.fulfill({ contentType: 'text/html', body: '' }))
    await page.goto(origin + EMPTY_PAGE)
    await page.evaluate(pageScript('world-databases', databases))
    await page.evaluate('self.databasesRestored')
  } finally {
    await page.close()
  }
}

import { test } from '../rig/index.ts'
import { withFirefox } from './firefox-driver.ts'
import { reloadQuickly } from './quick-reloads.ts'
import { useCardAndViewer } from './scenario.ts'

test('the card and the viewer work in Firefox @long', async ({ tapline, site }) => {
  test.slow()
  await withFirefox((browser) => useCardAndViewer(browser, { tapline, site }))
})

test.describe(() => {
  test.use({ cloudflareOptions: {} })

  test('quick reloads run current code in its own order in Firefox @long @posix', async ({
    tapline,
    cloudflare,
  }) => {
    test.slow()
    await reloadQuickly(withFirefox, { tapline, cloudflare })
  })
})

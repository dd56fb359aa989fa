import { test } from '../rig/index.ts'
import { reloadQuickly } from './quick-reloads.ts'
import { useCardAndViewer } from './scenario.ts'
import { withWebKit } from './webkit-driver.ts'

test('the card and the viewer work in WebKit', async ({ tapline, site }) => {
  test.slow()
  await withWebKit((browser) => useCardAndViewer(browser, { tapline, site }))
})

test.describe(() => {
  test.use({ cloudflareOptions: {} })

  test('quick reloads run current code in its own order in WebKit @long @posix', async ({
    tapline,
    cloudflare,
  }) => {
    test.slow()
    await reloadQuickly(withWebKit, { tapline, cloudflare })
  })
})

import { test } from '../rig/index.ts'
import { withFirefox } from './firefox-driver.ts'
import { useCardAndViewer } from './scenario.ts'

test('the card and the viewer work in Firefox @long', async ({ tapline, site }) => {
  test.slow()
  await withFirefox((browser) => useCardAndViewer(browser, { tapline, site }))
})

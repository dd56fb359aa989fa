import base from '../../../playwright.config.ts'

export default {
  ...base,
  testDir: '.',
  testMatch: '*.check.ts',
  outputDir: '../../../test-results',
  workers: 1,
}

import base from '../../playwright.config.ts'

export default {
  ...base,
  testDir: '.',
  testMatch: '*.bench.ts',
  outputDir: '../../test-results',
  workers: 1,
  timeout: 900_000,
}

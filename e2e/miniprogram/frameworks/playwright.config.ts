import { defineConfig } from '@playwright/test'

export default defineConfig({
  testMatch: '*.slow.ts',
  outputDir: '../../../test-results/frameworks',
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 20_000 },
  reporter: 'list',
})

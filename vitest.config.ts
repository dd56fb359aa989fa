import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: { include: ['{cli,probes,relay}/**/*.test.ts'], testTimeout: 30_000 },
})

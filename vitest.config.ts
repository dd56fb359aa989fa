import { defineConfig } from 'vitest/config'

// These start a script in place of cloudflared, which Windows cannot do.
const ON_WINDOWS = {
  exclude: ['relay/tunnel/{stand-in,supervisor}.test.ts'],
  testNamePattern: /^(?!.*@posix)/s,
}

export default defineConfig({
  test: {
    include: ['{cli,probes,relay}/**/*.test.ts'],
    testTimeout: 30_000,
    ...(process.platform === 'win32' && ON_WINDOWS),
  },
})

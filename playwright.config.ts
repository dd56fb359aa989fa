import { spawnSync } from 'node:child_process'
import { defineConfig } from '@playwright/test'
import { findSystemChromium, hasWebKitDriver } from './scripts/browsers.js'

// The sandbox tests make Linux namespaces.
const canUnshare = spawnSync('unshare', ['-rnmpf', 'true']).status === 0

// The stand-in for cloudflared is a script, which Windows cannot start as a program. Nor has it SIGSTOP or ulimit.
const NEEDS_POSIX = [/@posix/, /\btunnel[/\\]\w+\.spec/, /dev-servers\.spec/]

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  testIgnore: [...(hasWebKitDriver() ? [] : ['webkit.spec.ts']), ...(canUnshare ? [] : ['sandbox.spec.ts'])],
  grepInvert: process.platform === 'win32' ? NEEDS_POSIX : [],
  snapshotPathTemplate: '{testDir}/{testFileDir}/{arg}{ext}',
  fullyParallel: true,
  workers: 2,
  retries: 0,
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  reporter: 'list',
  use: {
    actionTimeout: 20_000,
    launchOptions: {
      executablePath: findSystemChromium(),
      // Playwright switches the back/forward cache off, but phones have it.
      ignoreDefaultArgs: ['--disable-back-forward-cache'],
      args: [
        '--disable-background-networking',
        '--disable-component-update',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
      ],
    },
  },
})

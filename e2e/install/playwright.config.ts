import { defineConfig } from '@playwright/test'
import base from '../../playwright.config.ts'

// An install from git fetches the build's tools, and builds.
export default defineConfig(base, { testDir: '.', testMatch: '*.check.ts', workers: 1, timeout: 600_000 })

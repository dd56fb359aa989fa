import {
  type BrowserContext,
  type BrowserContextOptions,
  test as base,
  devices,
  expect,
  type Page,
} from '@playwright/test'
import { type Cloudflare, type CloudflareOptions, REAL_WORLD, startCloudflare } from '../cloudflare/index.ts'
import { type Network, startNetwork } from './network.ts'
import { createProject, type Project } from './project.ts'
import { type Routes, startSite } from './site.ts'

export { CLI } from './project.ts'
export { html } from './site.ts'
export { expect }

interface PhoneOptions extends BrowserContextOptions {
  /** `false` puts this computer's own ports out of reach, as they are for a real phone. */
  loopback?: boolean
}

interface Phone {
  page: Page
  context: BrowserContext
  network: Network
}

interface Fixtures {
  /** What the other fixtures share. */
  world: { cloudflare?: Cloudflare }
  /** The built CLI, in a project and a `TAPLINE_HOME` of its own. */
  tapline: Project
  /** Set with `test.use`. */
  cloudflareOptions: CloudflareOptions
  /** The stand-in for Cloudflare. Using this fixture puts it on the CLI's `PATH`, and lets each phone reach it. */
  cloudflare: Cloudflare
  /** A Pixel 7. It reaches the stand-in's hosts and loopback, also by any name under `.test`, and nothing else. */
  phone(options?: PhoneOptions): Promise<Phone>
  site(routes: Routes): ReturnType<typeof startSite>
  /** Serves `routes` through a relay with no tunnel, and pairs a phone with it. */
  paired(
    routes: Routes,
    options?: PhoneOptions,
  ): Promise<Phone & { app: Awaited<ReturnType<typeof startSite>>; status: Record<string, string> }>
}

export function waitForState(page: Page, state = 'connected') {
  return expect(page.locator('tapline-indicator')).toHaveAttribute('data-state', state)
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async world({}, use) {
    const world: Fixtures['world'] = {}
    await use(world)
    // Close Cloudflare last, so that the relay is stopped while its tunnel is still up.
    await world.cloudflare?.close()
  },

  async tapline({ world }, use) {
    const project = createProject(() => world.cloudflare?.env ?? {})
    await use(project)
    await project.close()
  },

  cloudflareOptions: [REAL_WORLD, { option: true }],

  async cloudflare({ world, cloudflareOptions }, use) {
    world.cloudflare = await startCloudflare(cloudflareOptions)
    await use(world.cloudflare)
  },

  async phone({ browser, world }, use) {
    const phones: Omit<Phone, 'page'>[] = []
    await use(async ({ loopback = true, ...options } = {}) => {
      const network = await startNetwork((host, port) => {
        if (host.endsWith('.trycloudflare.com') && port === 443 && world.cloudflare)
          return { host: '127.0.0.1', port: world.cloudflare.port }
        if (!loopback) return undefined
        if (host.endsWith('.test')) return { host: '127.0.0.1', port }
        return ['localhost', '127.0.0.1', '::1'].includes(host) ? { host, port } : undefined
      })
      const context = await browser.newContext({
        ...devices['Pixel 7'],
        ignoreHTTPSErrors: true,
        proxy: { server: network.url, bypass: '<-loopback>' },
        ...options,
      })
      phones.push({ context, network })
      return { page: await context.newPage(), context, network }
    })
    for (const { context, network } of phones) {
      await context.close()
      network.close()
    }
  },

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async site({}, use) {
    const sites = []
    await use(async (routes) => {
      const site = await startSite(routes)
      sites.push(site)
      return site
    })
    for (const site of sites) site.close()
  },

  async paired({ tapline, site, phone }, use) {
    await use(async (routes, options) => {
      const app = await site(routes)
      const [status, device] = await Promise.all([
        tapline.json('start', app.port, '--no-tunnel', '--no-open'),
        phone(options),
      ])
      expect(status).toHaveProperty('pairUrl')
      await device.page.goto(status.pairUrl)
      await waitForState(device.page)
      return { ...device, app, status }
    })
  },
})

/** The flags of the checkpoint that most tests open. */
export const PAY_ONCE = ['--phase', 'pre-fix', '--title', 'Order is sent twice', '--step', 'Tap Pay once']

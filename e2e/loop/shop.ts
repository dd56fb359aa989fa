import { execFileSync } from 'node:child_process'
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { createServer } from 'vite'
import { test as base, expect, PAY_ONCE } from '../rig/index.ts'

export const CHECKPOINT = [...PAY_ONCE, '--expect', 'checkout.submit']

export function commitAll(root) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: root })
  git('init', '-q')
  git('add', '-A')
  git('commit', '-qm', 'Start', '--no-gpg-sign')
}

/** `shop` is a real Vite and TypeScript app in the project, with a bug that only a finger triggers. */
export const test = base.extend({
  async shop({ tapline }, use) {
    cpSync(fileURLToPath(new URL('fixtures/shop', import.meta.url)), tapline.root, { recursive: true })
    commitAll(tapline.root)
    const orders = new Set()
    async function takeOrder(request, response) {
      const order = await text(request)
      response.writeHead(orders.has(order) ? 409 : 201).end()
      orders.add(order)
    }
    const vite = await createServer({
      root: tapline.root,
      cacheDir: join(tapline.home, 'vite'),
      logLevel: 'silent',
      server: { host: '127.0.0.1', port: 0 },
      plugins: [
        {
          name: 'orders',
          configureServer: (server) => void server.middlewares.use('/api/orders', takeOrder),
        },
      ],
    })
    await vite.listen()
    const source = readFileSync(join(tapline.root, 'src/checkout.ts'), 'utf8')
    const fixed = source.replace("button.addEventListener('touchend', submit)\n", '')
    await use({
      port: vite.httpServer.address().port,
      async fix() {
        tapline.write('src/checkout.ts', fixed)
        const served = async () => (await vite.transformRequest('/src/checkout.ts')).code
        await expect.poll(served).not.toContain('touchend')
      },
    })
    await vite.close()
  },
})

/** Acts as the person: taps Start, does the steps, opens the card from its badge, and answers. */
export async function work(page, steps, result) {
  await page.locator('[data-action=start]').tap()
  await steps()
  await page.locator('[data-action=toggle]').tap()
  await page.locator(`[data-result=${result}]`).tap()
}

export async function pay(page, shows) {
  await page.locator('#pay').tap()
  await expect(page.locator('#result')).toContainText(shows)
}

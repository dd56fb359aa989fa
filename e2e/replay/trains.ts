import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { commitAll } from '../loop/shop.ts'
import { expect } from '../rig/index.ts'
import { serveReactApp } from '../rig/react-app.ts'

const here = (path) => fileURLToPath(new URL(path, import.meta.url))

const ACCOUNT = {
  name: 'traveller',
  fare: 4900,
  points: 123450,
  travelDay: '2031-03-10',
  departure: '2031-03-10T14:00:00Z',
  stops: [
    { name: 'Reading', isPast: true },
    { name: 'Bath', isPast: false },
  ],
}
const STATIONS = ['Bremen', 'Bristol']

/** A real Vite and React app in the project. Its API is slow while `network.isSlow`, as a phone's link can be. */
export async function startTrains(tapline) {
  cpSync(here('fixtures/trains'), tapline.root, { recursive: true })
  commitAll(tapline.root)
  const network = { isSlow: true, orders: 0 }

  async function serveApi(request, response) {
    const { pathname, searchParams } = new URL(request.url, 'http://api')
    const query = searchParams.get('q')
    if (pathname === '/orders') network.orders++
    if (network.isSlow && (pathname === '/orders' || query === 'Br')) await sleep(1200)
    const answers = { '/account': ACCOUNT, '/stations': STATIONS.filter((name) => name.startsWith(query)) }
    response.setHeader('content-type', 'application/json').end(JSON.stringify(answers[pathname] ?? {}))
  }

  const vite = await serveReactApp(tapline, serveApi)
  return {
    port: vite.httpServer.address().port,
    network,
    close: () => vite.close(),
    async fix([file, from, to]) {
      const text = readFileSync(join(tapline.root, file), 'utf8')
      expect(text).toContain(from)
      const noticed = new Promise((resolve) => vite.watcher.once('change', resolve))
      tapline.write(file, text.replace(from, to))
      await noticed
    },
  }
}

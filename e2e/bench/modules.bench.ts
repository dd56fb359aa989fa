import { createServer } from 'vite'
import { html, test } from '../rig/index.ts'
import { compare } from './measure.ts'

const NAMES = Array.from({ length: 500 }, (_, n) => `m${n}.ts`)
const ROUNDS = 7
/** One reload varies by more than tracing adds to it. */
const RELOADS = 3

/** Four functions in some 25 lines. */
const moduleText = (name) => `interface Item { price: number; count: number }

export const name = '${name}'

export function total(items: Item[], rate = 0.2): number {
  const net = items.reduce((sum, item) => sum + item.price * item.count, 0)
  if (net > 1000) return net * (1 + rate) - 50
  return net * (1 + rate)
}

export async function load(id: string): Promise<Item[]> {
  try {
    const reply = await fetch('/items/' + id)
    return await reply.json()
  } catch (error) {
    console.warn(name, error)
    return []
  }
}

export const label = (items: Item[]): string => name + ': ' + total(items).toFixed(2)

label([{ price: 3, count: 2 }])
`

test('Loading 500 modules, first and second time', async ({ tapline, browser }) => {
  for (const name of NAMES) tapline.write(name, moduleText(name))
  const imports = NAMES.map((name) => `import './${name}'`).join('\n')
  tapline.write('main.js', `${imports}\nwindow.loadedAt = performance.now()\n`)
  tapline.write('index.html', html('<script type="module" src="/main.js"></script>'))
  const options = { root: tapline.root, logLevel: 'silent', server: { host: '127.0.0.1', port: 0 } }
  const vite = await (await createServer(options)).listen()
  const target = `127.0.0.1:${vite.httpServer.address().port}`

  const secondLoads = { traced: [], '--light': [] }
  /** A new relay has traced nothing yet, and a new context has cached nothing. */
  const loadTwice = (name, flag) => async () => {
    const { pairUrl } = await tapline.json('start', target, '--no-tunnel', '--no-open', flag)
    const page = await browser.newPage()
    page.setDefaultTimeout(120_000)
    const loadedAt = async () => (await page.waitForFunction('window.loadedAt')).jsonValue()
    await page.goto(pairUrl)
    const first = await loadedAt()
    for (let reload = 0; reload < RELOADS; reload++) {
      // Wait as a person would, so that the last load's work is over.
      await page.waitForTimeout(1000)
      await page.reload()
      secondLoads[name].push(await loadedAt())
    }
    await page.close()
    await tapline.run('stop')
    return first
  }
  await compare('Loading 500 modules, first time (target 1.5)', 'ms', ROUNDS, {
    traced: loadTwice('traced', '--no-light'),
    '--light': loadTwice('--light', '--light'),
  })
  // The round of warming up made several reloads, and `compare` discards only one.
  for (const loads of Object.values(secondLoads)) loads.splice(0, RELOADS - 1)
  await compare('Loading 500 modules, second time (target 1.1)', 'ms', ROUNDS * RELOADS, {
    traced: () => secondLoads.traced.shift(),
    '--light': () => secondLoads['--light'].shift(),
  })
  await vite.close()
})

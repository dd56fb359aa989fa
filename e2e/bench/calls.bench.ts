import { readFileSync } from 'node:fs'
import { build } from 'esbuild'
import { action, openCheckpoint } from '../probe/helpers.ts'
import { expect, html, test, waitForState } from '../rig/index.ts'
import { compare, here } from './measure.ts'

const LIST = `import { useState } from 'react'
import { createRoot } from 'react-dom/client'
const price = (cents) => '€' + (cents / 100).toFixed(2)
function Row({ item, count, onPick }) {
  return <li onClick={() => onPick(item)}>{item.name} <b>{price(item.cents * count)}</b></li>
}
const items = Array.from({ length: 500 }, (_, id) => ({ id, name: 'Item ' + id, cents: 100 + id, tags: ['a', 'b'] }))
function App() {
  const [count, setCount] = useState(1)
  return <>
    <button id="go" onClick={() => setCount(count + 1)}>More</button>
    <ul>{items.map((item) => <Row key={item.id} item={item} count={count} onPick={console.log} />)}</ul>
  </>
}
createRoot(document.querySelector('main')).render(<App />)`

const MARKDOWN = `import { marked } from './marked.js'
const text = '# Title\\n\\nSome *text* with [a link](/x) and \`code\`.\\n\\n- one\\n- **two**\\n\\n> quoted\\n\\n'.repeat(1200)
document.querySelector('#go').onclick = () => { window.size = marked.parse(text).length }`

const ANIMATION = `const dots = Array.from({ length: 200 }, (_, x) => ({ x, y: 0 }))
const ease = (t) => t * t * (3 - 2 * t)
const move = (dot, t) => ({ ...dot, y: ease(t % 1) })
function frame(time) {
  window.shown = dots.map((dot) => move(dot, time / 1000))
  requestAnimationFrame(frame)
}
requestAnimationFrame(frame)`

/**
 * Opens an app with the person taking part, so that the trace is masked and sent too.
 * Its scripts are served from `folder`, which decides whether they count as the app's own code.
 */
async function open({ tapline, site, phone }, files, body, flags, folder = '') {
  const project = tapline.anotherProject()
  for (const [name, text] of Object.entries(files)) project.write(name, text)
  const routes = Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]))
  const app = await site({
    ...routes,
    '/': html(`${body}<script type="module" src="${folder}/main.js"></script>`),
  })
  const { pairUrl } = await project.json('start', app.port, '--no-tunnel', '--no-open', ...flags)
  const { page, context } = await phone()
  await page.goto(pairUrl)
  await waitForState(page)
  await openCheckpoint(project)
  await action(page, 'start').tap()
  const devtools = await context.newCDPSession(page)
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' })
  const metric = async (wanted) =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === wanted).value
  return { project, page, devtools, metric }
}

/** Compares the main-thread time of one tap. Each tap sends the previous tap's trace, so sending is counted too. */
async function compareTaps(title, fixtures, files, body, taps) {
  const apps = {
    traced: await open(fixtures, files, body, []),
    '--light': await open(fixtures, files, body, ['--light']),
    // A library is not traced, so this shows the cost of the rest of the deep record.
    'filmed, not traced': await open(fixtures, files, body, [], '/node_modules/app'),
  }
  const sample =
    ({ page, metric }) =>
    async () => {
      const { x, y } = await page.locator('#go').boundingBox()
      const before = await metric('TaskDuration')
      for (let tap = 0; tap < taps; tap++) {
        await page.touchscreen.tap(x + 5, y + 5)
        await page.waitForTimeout(600)
      }
      return (((await metric('TaskDuration')) - before) * 1000) / taps
    }
  await compare(
    title,
    'ms',
    7,
    Object.fromEntries(Object.entries(apps).map(([name, app]) => [name, sample(app)])),
  )
  const mostCalls = ({ project }) =>
    Math.max(0, ...project.events(({ kind }) => kind === 'trace').map(({ data }) => data.calls))
  expect(mostCalls(apps.traced)).toBeGreaterThan(1000)
  expect(mostCalls(apps['filmed, not traced'])).toBe(0)
}

test('a tap that re-renders a React list of 500 rows', async ({ tapline, site, phone }) => {
  const { outputFiles } = await build({
    stdin: { contents: LIST, loader: 'jsx', sourcefile: 'list.jsx', resolveDir: here('../..') },
    absWorkingDir: here('../..'),
    bundle: true,
    jsx: 'automatic',
    sourcemap: 'inline',
    write: false,
    define: { 'process.env.NODE_ENV': '"development"' },
  })
  const files = { 'list.jsx': LIST, 'main.js': outputFiles[0].text }
  await compareTaps(
    'A tap that re-renders a React list of 500 rows',
    { tapline, site, phone },
    files,
    '<main></main>',
    4,
  )
})

test('a call-heavy job', async ({ tapline, site, phone }) => {
  // Its banner would mark it as a library, which is not traced.
  const library = readFileSync(here('peers/node_modules/marked/lib/marked.esm.js'), 'utf8')
  const marked = library.replace(/^\/\*\*.*?\*\//s, '').replace(/\/\/# sourceMappingURL.*/, '')
  const files = { 'marked.js': marked, 'main.js': MARKDOWN }
  const title = '100 kB of Markdown through marked, as the app’s own code'
  await compareTaps(title, { tapline, site, phone }, files, '<button id="go">Go</button>', 2)
})

test('the trace’s memory during ten minutes of animation', async ({ tapline, site, phone }) => {
  const minutes = Number(process.env.MINUTES ?? 10)
  test.setTimeout((minutes + 2) * 60_000)
  const fixtures = { tapline, site, phone }
  const apps = [
    await open(fixtures, { 'main.js': ANIMATION }, '', []),
    await open(fixtures, { 'main.js': ANIMATION }, '', ['--light']),
  ]
  // With the checkpoint gone nothing is sent, so all that is recorded stays in the page.
  for (const { project } of apps) await project.run('cancel', 'a1')
  async function megabytes({ devtools, metric }) {
    await devtools.send('HeapProfiler.collectGarbage')
    return (await metric('JSHeapUsedSize')) / 1e6
  }
  const extra = []
  for (let step = 0; step < 5; step++) {
    await apps[0].page.waitForTimeout((minutes * 60_000) / 5)
    extra.push(((await megabytes(apps[0])) - (await megabytes(apps[1]))).toFixed(2))
  }
  console.log(
    `\nHeap beyond --light’s, at each fifth of ${minutes} minutes of animation (MB)\n  ${extra.join(', ')}`,
  )
})

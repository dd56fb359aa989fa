import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'
import { expect, html, PAY_ONCE } from '../rig/index.ts'

export const built = (path: string) => fileURLToPath(new URL(`../../dist/${path}`, import.meta.url))

/** A probe as release 0.1.0 built it. */
export const released = (file: string) =>
  readFileSync(new URL(`../promises/fixtures/probes-0.1.0/${file}`, import.meta.url), 'utf8')

export const named = (name: string) => (event) => event.name === name
export const ofKind = (kind: string) => (event) => event.kind === kind
export const requestTo = (path: string) => (event) =>
  event.kind === 'network' && event.data.url.includes(path)

/** Waits until all that the page has recorded so far is in the log. */
export async function settle(tapline, page) {
  const name = `settled.${Math.random()}`
  await page.evaluate((name) => window.tapline.log(name), name)
  await tapline.waitForEvent(named(name))
}

export async function openCheckpoint(tapline, ...flags) {
  const opened = await tapline.json('checkpoint', ...PAY_ONCE, ...flags)
  expect(opened).toHaveProperty('attempt')
  return opened.attempt
}

export const action = (page, name: string) => page.locator(`tapline-indicator [data-action=${name}]`)
export const result = (page, name: string) => page.locator(`tapline-indicator [data-result=${name}]`)

export const preview = (page) => page.getByRole('img', { name: 'Screenshot 1' })

/** Chooses a picture from the gallery, on a card that is open. */
export async function attach(page, buffer) {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), action(page, 'attach').tap()])
  await chooser.setFiles({ name: 'real.png', mimeType: 'image/png', buffer })
}

/** An app on its own origin, with `tapline/h5` pasted in. It still loads while the relay is down. */
export function pastedApp(reportUrl: string, body = '') {
  return {
    '/': html(body, '<script type="module" src="/main.js"></script>'),
    '/main.js': `import { connect, log } from '/h5.js'\nconnect({ url: '${reportUrl}' })\nlog('app.started')`,
    '/h5.js': readFileSync(built('entries/h5.js'), 'utf8'),
  }
}

/** A React app that renders the whole document. Its source is also put into bundles, so it uses only its arguments. */
export const WholeDocument = (h, onClick) =>
  h(
    'html',
    null,
    h('head', null, h('meta', { name: 'viewport', content: 'width=device-width' })),
    h('body', null, h('button', { id: 'pay', onClick }, 'Pay'), h('script', { src: '/app.js' })),
  )

/** Bundles `contents`, with the real packages that it imports, into a classic script. */
export async function bundle(contents: string, folder = '.') {
  const stdin = { contents, resolveDir: fileURLToPath(new URL(folder, import.meta.url)) }
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    write: false,
    define: { 'process.env.NODE_ENV': '"development"' },
  })
  return outputFiles[0].text
}

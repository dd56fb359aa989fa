import { html } from '../rig/index.ts'

/**
 * The code that every kind of worker runs, on the same lines.
 * Line 1 has a probe, after `first`, which is a directive or an import.
 */
const work = (
  first: string,
  name: string,
) => `${first} tapline.log('${name}.first', { strict: (function () { return !this })() })
function run(password) {
  console.log('[tapline] ${name}.ran', { token: 'SECRET-' + 1234567, typed: 'is ' + password })
  console.warn('password:', 'hunter' + 2)
  fetch('/api?from=${name}', { method: 'POST', body: 'sku=1' }).then((reply) => reply.json())
  Promise.reject(new Error('${name} rejected'))
  setTimeout(() => { throw new Error('${name} threw') })
}
`

export const WORKER_FILES = {
  'classic.js': `${work(`'use strict';`, 'classic')}const window = self
onmessage = ({ data }) => { run(data); fetch('/hangs'); postMessage('classic done') }`,
  'module.js': `${work(`import { twice } from './util.js';`, 'module')}onmessage = ({ data }) => { run(data); postMessage('module ' + twice(2)) }`,
  'util.js': `globalThis.tapline.log('util.imported')\nexport const twice = (n) => n * 2`,
  'shared.js': `${work('', 'shared')}onconnect = ({ ports: [port] }) => { port.onmessage = ({ data }) => { run(data); port.postMessage('shared done') } } // the end`,
  'sw.js': `${work('', 'service')}onmessage = ({ data }) => run(data)`,
  'app.js': `import './util.js'
window.heard = []
new Worker('/module.js', { type: 'module' }).terminate()
const ports = [new Worker('/classic.js'), new Worker('/module.js', { type: 'module' }), new SharedWorker('/shared.js').port]
for (const port of ports) port.onmessage = ({ data }) => heard.push(data)
navigator.serviceWorker?.register('/sw.js')
document.querySelector('#run').onclick = async () => {
  const { value } = document.querySelector('#password')
  for (const port of ports) port.postMessage(value)
  ;(await navigator.serviceWorker?.ready)?.active.postMessage(value)
}`,
}

const served = (type: string, policy: string, body: string) => (_request, response) =>
  response.writeHead(200, { 'content-type': type, 'content-security-policy': policy }).end(body)

export function workerApp(tapline) {
  const page = html(
    '<input id="password" type="password"><button id="run">Run</button><script type="module" src="/app.js"></script>',
  )
  const routes = {
    '/': served('text/html', "default-src 'self'; img-src data:; worker-src 'self' blob:", page),
    '/api': { ok: true },
    '/hangs': () => {},
  }
  for (const [file, code] of Object.entries(WORKER_FILES)) {
    tapline.write(file, code)
    const scripts = file === 'module.js' ? "; script-src 'self'" : ''
    routes[`/${file}`] = served('text/javascript', `default-src 'none'; connect-src 'self'${scripts}`, code)
  }
  return routes
}

/**
 * An app whose service worker answers every navigation with the cached page,
 * and anything that it has not cached with 404.
 */
export function offlineApp(tapline) {
  let script = ''
  const routes = {
    '/': html('<script src="/app.js"></script>'),
    '/app.js': (_request, response) =>
      response
        .writeHead(200, { 'content-type': 'text/javascript', 'cache-control': 'max-age=3600' })
        .end(script),
    '/sw.js': `oninstall = (event) => event.waitUntil(caches.open('app').then((cache) => cache.addAll(['/', '/app.js'])))
onactivate = (event) => event.waitUntil(clients.claim())
addEventListener('fetch', (event) => {
  const { mode, url } = event.request
  if (mode === 'navigate') console.log('[tapline] sw.navigated')
  event.respondWith(caches.match(mode === 'navigate' ? '/' : url).then((copy) => copy || new Response(null, { status: 404 })))
})`,
  }
  function release(version: number) {
    script = `window.version = ${version}\nnavigator.serviceWorker?.register('/sw.js')`
    tapline.write('app.js', script)
  }
  release(1)
  return { routes, release }
}

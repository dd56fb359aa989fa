import { html } from '../rig/index.ts'

/** None of these may reach the recording. */
export const SECRETS = {
  token: 'tok-4f9a8c7e1b2d',
  nested: 'nested-hunter2',
  cookie: 's%3AAb3dE6gH9jK2mN5pQ8sT1vW4',
  record: 'record-hunter3',
  deep: 'beyond-the-first-megabyte',
  card: '4242424242424242',
}

export const LARGE_ITEMS = 30_000

/** Stores the data that an older release of the shop left on the phone. Run this in a page that does not load the app. */
export const SEED = `(async () => {
  const secrets = ${JSON.stringify(SECRETS)}
  localStorage.setItem('prefs', '{ "bagFee": "12,50" }')
  localStorage.setItem('key', 'shadowed')
  localStorage.setItem('shop:token', secrets.token)
  localStorage.setItem('persist:root', JSON.stringify({ user: JSON.stringify({ name: 'Ada', password: secrets.nested }) }))
  const rows = Array.from({ length: ${LARGE_ITEMS} }, (_, id) => ({ id, title: 'Seat with a view of the wing, no. ' + id }))
  localStorage.setItem('catalog', JSON.stringify({ rows, apiKey: secrets.deep }))
  sessionStorage.setItem('note', 'paid with ' + secrets.card)
  document.cookie = 'connect.sid=' + secrets.cookie
  document.cookie = 'currency=EUR'
  await (await caches.open('shell-v1')).add('/app.js')
  const request = indexedDB.open('shop', 3)
  request.onupgradeneeded = () => {
    const orders = request.result.createObjectStore('orders', { keyPath: 'id', autoIncrement: true })
    orders.createIndex('byDate', 'placed', { unique: true })
    orders.add({ placed: new Date(0), seats: new Set(['14C']), total: NaN, password: secrets.record })
  }
  await new Promise((resolve) => { request.onsuccess = resolve })
  request.result.close()
})()`

const APP = `const prefs = JSON.parse(localStorage.getItem('prefs'))
localStorage.getItem('never-set')
document.cookie
const opening = indexedDB.open('shop', 3)
document.querySelector('#pick').onclick = () => {
  for (let i = 0; i < 500; i++) localStorage.getItem('persist:root')
  localStorage.setItem('seat', '14C')
  localStorage.direct = 'by property'
  const orders = opening.result.transaction('orders', 'readwrite').objectStore('orders')
  orders.get(1)
  orders.add({ placed: new Date(1000), total: Number(prefs.bagFee) })
  orders.transaction.oncomplete = () => {
    const again = opening.result.transaction('orders', 'readwrite')
    again.objectStore('orders').add({ placed: new Date(1000) })
    again.onabort = () => {
      try { localStorage.setItem('draft', 'x'.repeat(6000000)) } catch (error) { document.title = error.name }
    }
  }
}`

const POLICY = "default-src 'self'; img-src data:; require-trusted-types-for 'script'; trusted-types shop"

export const SHOP = {
  '/': html(),
  '/shop': (_request, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html', 'content-security-policy': POLICY })
      .end(html('<button id="pick">14C</button><script src="/app.js"></script>')),
  '/app.js': APP,
}

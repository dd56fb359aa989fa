/** An app with no logging, and with one bug of each kind that the call trace should find. */
export const BASKET = {
  'index.html': `<!doctype html><meta name="viewport" content="width=device-width"><body style="margin-top:30vh">
${['total', 'coupon', 'check', 'save', 'help', 'receipt', 'sync'].map((id) => `<button id="${id}" style="padding:1em">${id}</button>`).join('\n')}
<p id="out">ready</p><script type="module" src="/src/main.js"></script>`,

  'src/money.js': `export function toCents(text) {
  return Math.round(Number(text) * 100)
}

export function format(cents) {
  return '€' + (cents / 100).toFixed(2)
}

export function refund(cents) {
  return -cents
}
`,

  'src/cart.js': `import { toCents } from './money.js'

function lineTotal({ price, quantity }) {
  return toCents(price) * quantity
}

export function total(items) {
  let sum = 0
  for (const item of items) sum += lineTotal(item)
  return sum
}

export function parseCoupon(code) {
  return JSON.parse(code).percent
}

export function applyCoupon(code) {
  try {
    return parseCoupon(code)
  } catch {
    return 0
  }
}

function isSame(a, b) {
  return a === b
}

export function findDuplicates(ms) {
  let found = 0
  for (const end = Date.now() + ms; Date.now() < end; ) if (isSame(found, -1)) found++
  return found
}

export async function save(id) {
  await new Promise(() => {})
  return id
}
`,

  'src/main.js': `import { applyCoupon, findDuplicates, parseCoupon, save, total } from './cart.js'
import { format } from './money.js'

const items = [{ price: '8.99', quantity: 1 }, { price: '12,50', quantity: 2 }]
const show = (text) => { document.querySelector('#out').textContent = text }
const on = (id, handler) => document.getElementById(id).addEventListener('click', handler)

function onTotal() { show(format(total(items))) }
function onCoupon() { show(applyCoupon('SAVE10') + '% off') }
function onCheck() { show(findDuplicates(700) + ' duplicates') }
async function onSave() { show('saving'); await save(7) }
function onReceipt() { show('printing'); parseCoupon('null') }
function onSync() {
  try { parseCoupon('{') } catch (error) { console.warn('Could not sync', error) }
  show('not synced')
}
on('total', onTotal)
on('coupon', onCoupon)
on('check', onCheck)
on('save', onSave)
on('receipt', onReceipt)
on('sync', onSync)
`,
}

/** A call's row shows its duration from 10 ms, which any call can reach on a busy machine. */
export const withoutDurations = (tree: string) => tree.replace(/ \d+ms(?= {2})/g, '')

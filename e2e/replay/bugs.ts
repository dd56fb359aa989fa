/** Bugs of the trains app that only some phones show. Each has the steps that show it, its cause and its fix. */
import { expect } from '../rig/index.ts'

const JOURNEY = 'src/screens/journey.jsx'
const SHOP = 'src/screens/shop.jsx'
const WALLET = 'src/screens/wallet.jsx'

const open = (page, name) => page.getByRole('link', { name }).tap()
const press = (page, name) => page.getByRole('button', { name }).tap()
const see = (page, text) => expect(page.locator('main')).toContainText(text)
const store = (key, value) => (page) =>
  page.evaluate((pair) => localStorage.setItem(...pair), [key, JSON.stringify(value)])

function storeTickets(page) {
  return page.evaluate(async () => {
    const request = indexedDB.open('trains', 1)
    request.onupgradeneeded = () => {
      const tickets = request.result.createObjectStore('tickets', { keyPath: 'id' })
      tickets.add({ id: 1, to: 'Bath', bought: new Date('2024-06-01') })
      tickets.add({ id: 2, to: 'York', bought: { time: '2030-06-01' } })
    }
    await new Promise((resolve) => request.addEventListener('success', resolve))
  })
}

async function swipeUpAndLeft(page) {
  const { x, y } = await page.locator('.ticket').boundingBox()
  const devtools = await page.context().newCDPSession(page)
  const touch = (type, touchPoints) => devtools.send('Input.dispatchTouchEvent', { type, touchPoints })
  const along = (share) => [{ x: x + 250 - 130 * share, y: y + 260 - 220 * share }]
  await touch('touchStart', along(0))
  for (const share of [0.25, 0.5, 0.75, 1]) await touch('touchMove', along(share))
  // Pause before lifting the finger. Otherwise the swipe is a fling, and the next tap would only stop it.
  await devtools.send('Input.dispatchTouchEvent', {
    type: 'touchEnd',
    touchPoints: [],
    timestamp: Date.now() / 1000 + 0.2,
  })
}

export const BUGS = {
  'old stored data': {
    prepare: store('prefs', { bagFee: '12,50' }),
    async steps(page) {
      await open(page, 'fare')
      await press(page, 'Add a bag')
      await see(page, '€0.00')
    },
    symptom: ['--shows', 'Total €0.00'],
    needs: [{ what: 'storage', key: 'prefs' }],
    fix: ['src/money.js', 'Number(amount)', "Number(String(amount).replace(',', '.'))"],
  },
  'an old record in IndexedDB': {
    prepare: storeTickets,
    steps: (page) => open(page, 'wallet').then(() => see(page, 'NaN')),
    symptom: ['--shows', 'bought in NaN'],
    needs: [{ what: 'storage', key: 'trains/tickets/1' }],
    fix: [WALLET, 'bought.time', 'bought.time ?? bought'],
  },
  'a locale': {
    phone: { locale: 'de-DE' },
    steps: (page) => open(page, 'points').then(() => see(page, '€1.23')),
    symptom: ['--shows', 'worth €1.23'],
    needs: [{ what: 'locale' }],
    fix: ['src/money.js', 'toLocaleString(undefined', "toLocaleString('en'"],
  },
  'a time zone': {
    phone: { timezoneId: 'America/Los_Angeles' },
    steps: (page) => open(page, 'departure').then(() => see(page, '9 March')),
    symptom: ['--shows', 'on 9 March'],
    needs: [{ what: 'timezone' }],
    fix: [JOURNEY, 'getDate', 'getUTCDate'],
  },
  'large text': {
    async prepare(page) {
      const devtools = await page.context().newCDPSession(page)
      await devtools.send('Page.setFontSizes', { fontSizes: { standard: 28 } })
    },
    steps: (page) => open(page, 'board').then(() => see(page, 'Bristol')),
    symptom: ['--lacks', 'Platform 4'],
    needs: [{ what: 'fontSize' }],
    fix: ['src/style.css', '  height: 64px', '  min-height: 64px'],
  },
  'a missing built-in': {
    prepare: (page) => page.addInitScript('delete Array.prototype.findLast; delete Object.groupBy'),
    async steps(page) {
      await open(page, 'board')
      await Promise.all([page.waitForEvent('pageerror'), press(page, 'Where is it?')])
    },
    symptom: [],
    needs: [{ what: 'builtins', key: 'Array.findLast' }],
    fix: [JOURNEY, 'findLast(({ isPast }) => isPast)', 'filter(({ isPast }) => isPast).pop()'],
  },
  'responses out of order': {
    async steps(page) {
      await open(page, 'stations')
      await page.getByLabel('Station').tap()
      await page.keyboard.type('Bri', { delay: 300 })
      await see(page, 'Bri: Bremen')
    },
    symptom: ['--shows', 'Best for Bri: Bremen'],
    needs: [{ what: 'network' }],
    fix: [SHOP, '    setFound(`Best', '    if (query === latest.current) setFound(`Best'],
  },
  'a freeze': {
    prepare: store(
      'recent',
      Array.from({ length: 3000 }, (_, n) => ({ to: `Stop ${n}` })),
    ),
    async steps(page) {
      await open(page, 'recent')
      await press(page, 'Tidy up')
      await see(page, '3000 journeys')
    },
    symptom: ['--freezes', '700'],
    needs: [{ what: 'storage', key: 'recent' }],
    fix: [WALLET, '  const isSame', '  return [...new Set(journeys.map(({ to }) => to))]\n  const isSame'],
  },
  'a worker': {
    phone: { timezoneId: 'America/Chicago' },
    async steps(page) {
      await open(page, 'peak')
      await press(page, 'Check my fare')
      await see(page, 'Peak fare')
    },
    symptom: ['--shows', 'Peak fare'],
    needs: [{ what: 'timezone' }],
    fix: ['src/peak.worker.js', 'getHours', 'getUTCHours'],
  },
  'a flash': {
    async steps(page) {
      await open(page, 'checkout')
      await press(page, 'Pay')
      await see(page, 'Paid')
    },
    symptom: ['--shows', 'Payment failed'],
    needs: [{ what: 'network' }],
    fix: [SHOP, 'TIMEOUT_MS = 700', 'TIMEOUT_MS = 30000'],
  },
  'a gesture': {
    async steps(page) {
      await open(page, 'ticket')
      await swipeUpAndLeft(page)
      await see(page, 'deleted')
    },
    symptom: ['--shows', 'Ticket deleted'],
    needs: [{ what: 'viewport' }],
    fix: [WALLET, 'innerWidth * 0.3', 'Math.max(innerWidth * 0.3, Math.abs(moved.up))'],
  },
  'typed text': {
    async steps(page) {
      await open(page, 'coupon')
      await page.getByLabel('Code').tap()
      // A phone's keyboard adds a space after a suggested word.
      await page.keyboard.insertText('Spring ')
      await page.keyboard.press('Enter')
      await see(page, 'Unknown code')
    },
    symptom: ['--lacks', '10% off'],
    needs: [],
    fix: [JOURNEY, 'code.toUpperCase()', 'code.trim().toUpperCase()'],
  },
  'a flow over several pages': {
    prepare: (page) => page.evaluate("document.cookie = 'railcard=1'"),
    async steps(page) {
      await open(page, 'seats')
      await press(page, 'Continue')
      await see(page, 'second class')
      await page.goBack({ waitUntil: 'commit' })
      await page.getByLabel('Class').tap()
      await page.keyboard.press('ArrowDown')
      await page.keyboard.press('Enter')
      await press(page, 'Continue')
      await see(page, 'first class for €34.30')
    },
    symptom: ['--shows', 'first class for €34.30'],
    needs: [{ what: 'storage', key: 'railcard' }],
    fix: [SHOP, 'account.fare * 0.7', '(account.fare + supplement) * 0.7'],
  },
}

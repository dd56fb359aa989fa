import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { action, ofKind, openCheckpoint } from '../probe/helpers.ts'
import { expect, html, test } from '../rig/index.ts'
import { recorded } from '../silent/recorded.ts'
import { isSnapshot } from './helpers.ts'

const isFilm = ({ kind, name }) => kind === 'film' && ['snapshot', 'changes'].includes(name)
const isHole = ({ kind, name }) => kind === 'film' && name === 'hole'

async function filming({ paired, tapline }, body) {
  const { page, status } = await paired({ '/': html(`${body}<p id="mark"></p>`) })
  await openCheckpoint(tapline)
  await action(page, 'start').tap()
  await tapline.waitForEvent(isSnapshot)
  const eventsOf = ({ body }) =>
    JSON.parse(readFileSync(join(dirname(status.logFile), 'files', body), 'utf8'))
  const events = () => tapline.events(isFilm).flatMap(eventsOf)
  let marks = 0
  return {
    page,
    status,
    /** rrweb's events, once all that has happened so far is among them. */
    async film() {
      const text = `Mark no${++marks}`
      await page.locator('#mark').evaluate((mark, text) => mark.replaceChildren(text), text)
      await expect.poll(() => JSON.stringify(events()), { intervals: [100] }).toContain(text)
      return events()
    },
    /** The film begins again with a snapshot. */
    async pauseFor(act) {
      const before = tapline.events(isSnapshot).length
      await action(page, 'toggle').tap()
      await action(page, 'pause').tap()
      await act()
      await page.locator('#mark').evaluate((mark) => mark.replaceChildren('IN-PAUSE'))
      await page.locator('#mark').evaluate((mark) => mark.replaceChildren())
      await action(page, 'unpause').tap()
      await expect.poll(() => tapline.events(isSnapshot).length, { intervals: [100] }).toBeGreaterThan(before)
    },
  }
}

function nodesIn(events) {
  const withChildren = (node) => (node ? [node, ...(node.childNodes ?? []).flatMap(withChildren)] : [])
  return events.flatMap(({ data }) => [data, ...(data.adds ?? [])].flatMap(({ node }) => withChildren(node)))
}

function textsIn(events) {
  const changed = events.flatMap(({ data }) => data.texts ?? []).map(({ value }) => value)
  return [...nodesIn(events).map(({ textContent }) => textContent), ...changed].filter(Boolean)
}

const MARKED = `<div class="sentry-mask" id="masked" title="SECRET-TITLE"><img alt="SECRET-ALT" width="9" height="9">
<input placeholder="SECRET-HINT" aria-label="SECRET-LABEL"><input type="button" value="SECRET-BUTTON">
<a href="mailto:SECRET-LINK" data-name="SECRET-DATA">SECRET-TEXT</a><x-part></x-part></div>
<x-part class="sentry-mask"></x-part><x-part class="rr-block"></x-part>
<div id="editor" contenteditable class="rr-ignore">x</div><p id="note" contenteditable></p><input id="token" type="hidden">
<p id="card">Card <b>4000</b> <b>0566</b> <b>5566</b> <b>5556</b></p><p>Years <b>2023</b> <b>2024</b></p>
<p id="code">${'<input type="number" max="9">'.repeat(4)}</p><div id="basket">${'<p>Tea <input type="number" max="9"></p>'.repeat(4)}</div>
<input id="word" type="password"><input id="street"><input id="city"><img alt="Plain picture"><style id="made"></style>
<script>
const roots = [...document.querySelectorAll('x-part')].map((part) => part.attachShadow({ mode: 'open' }))
for (const root of roots) root.innerHTML = '<p title="SECRET-SHADOW-TITLE">SECRET-SHADOW</p>'
function change() {
  for (const root of roots) {
    root.firstChild.firstChild.data = 'SECRET-CHANGED'
    root.append(Object.assign(new Image(), { alt: 'SECRET-ADDED' }), 'SECRET-APPENDED')
  }
  masked.title = token.value = 'SECRET-SET'
  card.after(card.cloneNode(true))
  made.sheet.insertRule('.late { color: teal }')
  word.type = 'text'
}
</script>`

test('marked parts, a spread card number and what is typed in a pause stay out of the film', async ({
  paired,
  tapline,
}) => {
  const { page, status, film, pauseFor } = await filming({ paired, tapline }, MARKED)
  await page.evaluate('change()')
  await page.locator('#editor').pressSequentially('SECRET-EDIT')
  await page.locator('#basket input').first().fill('2')
  for (const box of await page.locator('#code input').all()) await box.fill('7')
  await page.locator('#code').evaluate((code) => code.remove())
  await page.fill('#word', 'SECRET-SHOWN')
  await pauseFor(async () => {
    await page.fill('#street', 'SECRET-STREET')
    await page.locator('#note').pressSequentially('SECRET-NOTE')
  })
  await page.locator('#street').pressSequentially(' 12')
  await page.fill('#city', 'Berlin')
  await page.fill('#street', '')
  await page.fill('#street', 'Marsh Lane')

  const events = await film()
  for (const kept of ['Plain picture', '.late { color: teal }', 'Berlin', 'Marsh Lane', '"2024"', '"2"'])
    expect(JSON.stringify(events)).toContain(kept)
  expect(textsIn(events).join()).not.toMatch(/4000|0566|5566|5556/)
  // The screen's text is sent apart from the film.
  await expect.poll(() => recorded(status)).toContain('["field","Marsh Lane"]')
  expect(recorded(status).match(/SECRET-[\w-]*|IN-PAUSE|0566 5566|"7"/g)).toBeNull()
  expect(tapline.events(ofKind('gap'))).toEqual([])
  expect(await page.locator('#word').evaluate((field) => field.getAttributeNames())).toEqual(['id', 'type'])
})

const KEYPAD = `<h1>Enter your PIN</h1><ul id="cells"></ul><p id="echo">So far:</p><div id="list"></div>
<div id="keys">${[...'1234567890'].map((key) => `<button id="key${key}">${key}</button>`).join('')}</div>
<script>
let pin = ''
const draw = () => (cells.innerHTML = [...pin].map((digit) => '<li><b>' + digit + '</b></li>').join(''))
keys.ontouchstart = ({ target }) => (target.className = 'lit')
keys.onclick = ({ target }) => {
  target.className = ''
  pin += target.textContent
  console.log(target.textContent)
  draw()
  echo.textContent = pin.length < 3 ? 'So far: ' + pin : ''
  list.innerHTML = '<p>Item 1</p>'
}
</script>`

test('a PIN cannot be read from the keys that light up, or from its cells @long', async ({
  paired,
  tapline,
}) => {
  const { page, status, film, pauseFor } = await filming({ paired, tapline }, KEYPAD)
  const untilEnteringEnds = () =>
    expect
      .poll(async () => {
        await page.evaluate('console.info("0")')
        return tapline.events(({ name }) => name === 'info').at(-1)?.data.args
      })
      .toEqual(['0'])
  await page.tap('h1')
  for (const key of '739') await page.tap(`#key${key}`)
  await untilEnteringEnds()
  await page.evaluate('draw()')
  for (const key of '158') await page.tap(`#key${key}`)
  await expect.poll(() => tapline.events(({ name }) => name === 'log')).toHaveLength(6)
  await page.evaluate('console.info("waiting")')
  await tapline.waitForEvent(({ data }) => data?.args?.[0] === 'waiting')
  await untilEnteringEnds()
  await page.evaluate('draw()')
  await pauseFor(() => {})

  const events = await film()
  const texts = textsIn(events)
  const snapshots = events.filter(({ data }) => data.node)
  expect(texts.filter((text) => /^\d+$/.test(text)).join('')).toBe('1234567890'.repeat(snapshots.length))
  expect(textsIn(snapshots.slice(-1)).filter((text) => text === '•')).toHaveLength(6)
  expect(new Set(texts.filter((text) => /^(So far|Item)/.test(text)))).toEqual(
    new Set(['So far:', 'So far: •', 'So far: ••', 'Item 1']),
  )
  expect(events.flatMap(({ data }) => data.attributes ?? [])).toEqual([])
  expect(new Set(recorded(status).match(/\[masked 1 #\w+\]/g))).toEqual(new Set(['[masked 1 #part]']))
})

test('the film steps back from a flood within a shadow root, and recovers @long', async ({
  paired,
  tapline,
}) => {
  const { page, film } = await filming(
    { paired, tapline },
    `<div id="early"></div><div id="late"></div><script>early.attachShadow({ mode: 'open' })</script>`,
  )
  for (const [index, id] of ['early', 'late'].entries()) {
    const holes = tapline.events(isHole).length
    await page.locator(`#${id}`).evaluate(async (host) => {
      const root = host.shadowRoot ?? host.attachShadow({ mode: 'open' })
      for (let round = 0; round < 8; round++) {
        root.innerHTML = `<table>${`<tr>${'<td>Cell</td>'.repeat(10)}</tr>`.repeat(700)}</table>`
        await Promise.resolve()
      }
      root.innerHTML = `<p>After ${host.id}</p>`
    })
    await expect.poll(() => tapline.events(isHole).length).toBeGreaterThan(holes)
    const texts = textsIn(await film())
    expect(texts).toContain(`After ${id}`)
    // The probe learns of a shadow root that is attached late only once rrweb has copied its first table.
    expect(texts.filter((text) => text === 'Cell').length).toBeLessThanOrEqual(index * 7000)
  }
})

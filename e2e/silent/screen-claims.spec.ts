import { action, openCheckpoint, result } from '../probe/helpers.ts'
import { expect, html, test } from '../rig/index.ts'

const CUT = 'white-space:nowrap;overflow:hidden;text-overflow:ellipsis;width:110px;font:16px monospace'
const TRICKY = html(`<p style="${CUT}">Order total is CUT-OFF</p><p style="${CUT}">Fits</p>
<p style="display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:1;overflow:hidden;width:60px">First SECOND-LINE</p>
<p style="color:#fff">WHITE</p><p style="clip-path:inset(100%)">CLIPPED</p>
<div style="position:relative;color:#fff">Over a sibling<div style="position:absolute;inset:0;z-index:-1;background:navy"></div></div>
<p>Price <del>€80</del> €49</p><p>Card2 <span>4000</span> <span>0566</span> <span>5566</span> <span>5556</span></p>
<div id="note" contenteditable>a</div><div id="diary" class="rr-ignore" contenteditable>b</div>
<div id="widget"></div><iframe id="terms" height="40" srcdoc="<p>Framed</p>"></iframe>
<button id="inner">Inner</button><button id="open">Open</button>
<div id="sheet" hidden style="position:fixed;inset:0;background:linear-gradient(#fff,#ccf)"></div>
<script>
const root = widget.attachShadow({ mode: 'closed' })
root.innerHTML = 'Closed'
inner.onclick = () => { root.innerHTML = 'Changed' }
document.querySelector('#open').onclick = () => { sheet.hidden = false }
</script>`)

const TAPS = html(`<p id="line">one</p><input id="city" value="Oslo">
<button id="dead">Help</button><button id="clear" onclick="city.value = ''">Clear</button>
<button id="next" onpointerdown="line.textContent = 'next'">Next</button>`)

async function begin({ paired, tapline }, body) {
  const { page } = await paired({ '/': body })
  const attempt = await openCheckpoint(tapline)
  await action(page, 'start').tap()
  await tapline.waitForEvent(({ kind, name }) => kind === 'film' && name === 'text')
  const rowWith = (text) =>
    tapline.waitForEvent(({ kind, data }) => kind === 'screen' && JSON.stringify(data).includes(text))
  return { page, attempt, rowWith }
}

async function answer(page) {
  if (!(await result(page, 'reproduced').isVisible())) await action(page, 'toggle').tap()
  await result(page, 'reproduced').tap()
}

/** Only for cases where the page's own decision depends on how much time has passed. */
const pageTime = (page, ms) => page.evaluate((wait) => new Promise((done) => setTimeout(done, wait)), ms)

test('the screen holds only what could be seen, and names what could not be read', async ({
  paired,
  tapline,
}) => {
  const { page, attempt, rowWith } = await begin({ paired, tapline }, TRICKY)
  await page.locator('#note').pressSequentially('TYPED')
  await page.locator('#diary').pressSequentially('IGNORED')
  await page.tap('#inner')
  await pageTime(page, 1000)
  await page.tap('#open')
  await rowWith('"gone"')
  await answer(page)

  const { stdout } = await tapline.run('await', attempt)
  expect(stdout).toMatch(
    /content of #widget \(it seems to have a closed shadow root\); text of a frame #terms/,
  )
  const rows = tapline.events(({ kind }) => kind === 'screen')
  expect(JSON.stringify(rows)).not.toMatch(/TYPED|IGN|unchanged|blank|flashed/)
  const [tap] = tapline.events(
    ({ kind, data }) => kind === 'touch' && JSON.stringify(data).includes('#inner'),
  )
  expect((await tapline.json('screen', attempt, '--at', tap.seq)).text.split('\n')).toEqual([
    expect.stringMatching(/^Order tot?a?…$/),
    'Fits',
    'First…',
    'Over a sibling',
    'Price ~~€80~~ €49',
    expect.stringMatching(/^Card2 \[masked 19 #\w+\]$/),
    'field "TYPEDa"',
    'field "••••"',
    'closed shadow root',
    'iframe',
    'button "Inner"',
    'button "Open"',
  ])
  expect((await tapline.json('screen', attempt)).text).toBe('image')
})

test('rows follow their taps, quick taps make one row, and a pause is not timed @long', async ({
  paired,
  tapline,
}) => {
  const { page, attempt, rowWith } = await begin({ paired, tapline }, TAPS)
  const { x, y } = await page.locator('#dead').boundingBox()
  for (let tap = 0; tap < 3; tap++) await page.touchscreen.tap(x + 5, y + 5)
  await tapline.waitForEvent(({ name }) => name === 'unchanged')
  await page.tap('#clear')
  await pageTime(page, 1000)
  await page.tap('#next')
  const row = await rowWith('next')
  expect(row.at).toBeGreaterThan(tapline.events(({ kind }) => kind === 'touch').at(-1).at)

  await action(page, 'toggle').tap()
  await action(page, 'pause').tap()
  await page.evaluate('line.textContent = "two"')
  await pageTime(page, 500)
  await page
    .locator('tapline-indicator [data-action=unpause], tapline-indicator [data-action=pause]')
    .first()
    .tap()
  await pageTime(page, 500)
  await page.evaluate('line.remove()')
  expect((await rowWith('two')).data).toEqual({ gone: ['two'] })
  await answer(page)
  await tapline.run('await', attempt)
  expect(tapline.events(({ name }) => name === 'unchanged')).toHaveLength(1)
})

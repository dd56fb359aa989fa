import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { action, openCheckpoint, result } from '../probe/helpers.ts'
import { expect, html, test } from '../rig/index.ts'
import { DESKTOP } from '../viewer/helpers.ts'
import { filmIn, GREEN, isSnapshot, pixelsOf, RED, stageIn } from './helpers.ts'

let lastId = 100
const text = (textContent) => ({ type: 3, id: ++lastId, textContent })
const tag = (tagName, attributes = {}, ...childNodes) => ({
  type: 2,
  id: ++lastId,
  tagName,
  attributes,
  childNodes,
})
const svg = (...parts) => ({ ...tag(...parts), isSVG: true })

/** A film that tries each way to run a script, which would turn it red, and to reach `trap`. */
function forgedFilm(trap) {
  const run = `document.body.style.background='rgb(${RED})';fetch('${trap}/ran')`
  const late = { link: tag('link'), frame: tag('iframe'), image: tag('img'), meta: tag('meta') }
  const head = tag(
    'head',
    {},
    tag('base', { href: `${trap}/base/` }),
    tag('meta', { 'HTTP-EQUIV': 'refresh', content: `0;url=${trap}/refresh` }),
    ...['stylesheet', 'preconnect', 'dns-prefetch', 'prefetch', 'prerender', 'preload', 'icon'].map((rel) =>
      tag('link', { rel, as: 'image', href: `${trap}/${rel}` }),
    ),
    tag(
      'style',
      {},
      text(`@import "${trap}/import";@font-face{font-family:f;src:url(${trap}/font)}h1{font-family:f}`),
    ),
    // The sanitiser does not decode escapes, so only the Content Security Policy stops this attempt.
    tag('style', {
      _cssText: `h1{background:\\75rl(${trap}/escaped)}p{background:image-set("${trap}/set" 1x)}`,
    }),
    tag('script', { type: 'speculationrules' }, text(`{"prefetch":[{"urls":["${trap}/speculated"]}]}`)),
    late.link,
    late.meta,
  )
  const body = tag(
    'body',
    { onload: run, background: `${trap}/background` },
    tag('h1', {}, text('Forged')),
    tag('p', { style: `height:100px;border:30px solid rgb(${GREEN})` }),
    tag('script', {}, text(run)),
    tag('SCRIPT', { src: `${trap}/script` }),
    tag('img', { src: `${trap}/img`, srcset: `${trap}/srcset 2x`, onerror: run, ONLOAD: run }),
    tag('img', { src: [`${trap}/list`], rr_dataURL: `${trap}/data-url` }),
    tag('iframe', { src: `javascript:${run}` }),
    tag('iframe', { srcdoc: `<script>${run}</script><link rel=preconnect href=${trap}>` }),
    tag('iframe', { src: `${trap}/frame` }),
    tag('object', { data: `${trap}/object` }),
    tag('embed', { src: `${trap}/embed` }),
    tag('video', { src: `${trap}/video`, poster: `${trap}/poster`, autoplay: '' }),
    tag('details', { open: '', ontoggle: run }),
    svg(
      'svg',
      { onload: run },
      svg('script', {}, text(run)),
      svg('x:script', {}, text(run)),
      svg('image', { href: `${trap}/svg` }),
      svg('use', { 'xlink:href': `${trap}/use#a` }),
    ),
    late.frame,
    late.image,
  )
  const page = {
    type: 0,
    id: 1,
    childNodes: [{ type: 1, id: 2, name: 'html', publicId: '', systemId: '' }, tag('html', {}, head, body)],
  }
  const changes = {
    source: 0,
    adds: [{ parentId: body.id, nextId: null, node: tag('script', { src: `${trap}/added` }) }],
    attributes: [
      { id: late.link.id, attributes: { rel: 'preconnect', href: trap } },
      { id: late.frame.id, attributes: { src: `${trap}/late-frame`, srcdoc: `<script>${run}</script>` } },
      {
        id: late.image.id,
        attributes: { onerror: run, src: `${trap}/late`, style: { background: `url(${trap}/style)` } },
      },
      { id: late.meta.id, attributes: { 'http-equiv': 'refresh', content: `0;url=${trap}/late-refresh` } },
    ],
  }
  return [
    { type: 4, data: { href: `${trap}/`, width: 400, height: 700 } },
    { type: 2, data: { node: page, initialOffset: { left: 0, top: 0 } } },
    { type: 3, data: changes },
    { type: 3, data: { source: 10, family: 'f', fontSource: `url(${trap}/font-face)` } },
  ].map((event) => ({ ...event, timestamp: 0 }))
}

test('a forged film runs nothing, connects to nothing and cannot reach the viewer', async ({
  paired,
  tapline,
  browser,
}) => {
  let connections = 0
  const listener = createServer((socket) => {
    connections++
    socket.destroy()
  }).unref()
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  const trap = `http://127.0.0.1:${listener.address().port}`

  const { page, status } = await paired({ '/': html('<h1>Honest</h1>') })
  const attempt = await openCheckpoint(tapline)
  await action(page, 'start').tap()
  const snapshot = await tapline.waitForEvent(isSnapshot)
  await action(page, 'toggle').tap()
  await result(page, 'reproduced').tap()
  await tapline.waitForEvent(({ kind, name }) => kind === 'deep' && name === 'sent')
  await tapline.run('stop')
  const forge = (body) =>
    writeFileSync(join(dirname(status.logFile), 'files', snapshot.body), JSON.stringify(body))
  forge(forgedFilm(trap))

  const viewer = await (await browser.newContext(DESKTOP)).newPage()
  const [{ file }, { viewerUrl }] = await Promise.all([
    tapline.json('screen', attempt, '--image', test.info().outputPath('forged.png')),
    tapline.json('view', '--no-open'),
  ])
  expect(pixelsOf(file, GREEN)).toBeGreaterThan(10_000)
  expect(pixelsOf(file, RED)).toBe(0)

  await viewer.goto(viewerUrl)
  const film = filmIn(viewer)
  await expect(film.locator('h1')).toHaveText('Forged')
  await expect(viewer.getByText('A style sheet was not kept')).toBeVisible()
  expect(await film.locator('html').evaluate((root) => root.outerHTML)).not.toMatch(
    /<(\w+:)?script|<base|<object|<embed| on\w+=|srcdoc|http-equiv|javascript:/i,
  )

  // Even code that had got into the stage could not leave its sandbox.
  const reach = await stageIn(viewer)
    .locator('body')
    .evaluate(async (_body, address) => {
      const attempt = (work) =>
        Promise.resolve()
          .then(work)
          .then(
            () => 'allowed',
            () => 'refused',
          )
      const frame = document.querySelector('iframe').contentDocument
      frame.body.append(Object.assign(frame.createElement('script'), { text: 'document.title = "ran"' }))
      frame.body.append(Object.assign(frame.createElement('img'), { src: `${address}/uncleaned` }))
      return {
        origin: window.origin,
        referrer: document.referrer,
        title: frame.title,
        viewer: await attempt(() => top.location.href),
        holder: await attempt(() => parent.location.href),
        network: await attempt(() => fetch(address, { mode: 'no-cors' })),
      }
    }, trap)
  expect(reach).toEqual({
    origin: 'null',
    referrer: '',
    title: '',
    viewer: 'refused',
    holder: 'refused',
    network: 'refused',
  })
  expect(pixelsOf(await viewer.locator('.glass').screenshot(), RED)).toBe(0)
  expect(connections).toBe(0)

  forge({ not: 'a film' })
  await viewer.reload()
  await expect(viewer.locator('.hole')).toContainText('damaged')
  expect((await tapline.json('screen', attempt, '--image')).error.message).toContain('damaged')
  await viewer.context().close()
  listener.close()
})

import { createHash } from 'node:crypto'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { runInNewContext } from 'node:vm'
import { build } from 'esbuild'
import { expect, onTestFinished, test } from 'vitest'
import { columnBefore } from '../sources/shifts.ts'
import { createInstrumenter } from './instrumenter.ts'

const ADD = 'function add(a, b) { return a + b }'

function setUp(files = {}, additions = undefined) {
  const root = mkdtempSync(join(tmpdir(), 'tapline-instrument-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
  const instrumenter = createInstrumenter({ root, additions })
  const send = (url, body) => instrumenter.instrument({ url, body: Buffer.from(body) })
  return { root, instrumenter, send }
}

const placesIn = ({ copy }) =>
  copy.tables.flatMap(({ sites }) =>
    sites.map(({ name, loc, endLine }) => `${name} ${loc.file}:${loc.line}-${endLine}`),
  )

test('in a minified bundle only the app’s functions are traced, under their original names', async () => {
  const { root, send } = setUp({
    'src/main.js': `import { twice } from 'lib'
import { old } from './vendor/old.js'
class Basket {
  total(price) {
    return twice(price) + old()
  }
}
const checkOut = (price) => new Basket().total(price)
globalThis.results = [checkOut(2), checkOut(3)]`,
    'src/vendor/old.js': 'export function old() { return 1 }',
    'node_modules/lib/index.js': 'exports.twice = function (n) { return n * 2 }',
  })
  const options = { absWorkingDir: root, entryPoints: ['src/main.js'], bundle: true, write: false }
  const mapped = await build({ ...options, minify: true, sourcemap: 'inline' })
  const traced = await send('/app.js', mapped.outputFiles[0].text)
  expect(placesIn(traced)).toEqual(['Basket.total src/main.js:4-6', 'checkOut src/main.js:8-8'])
  expect(runInNewContext(`${traced.changed}\nresults.join()`)).toBe('5,7')

  const unmapped = await send('/app.js', (await build(options)).outputFiles[0].text)
  expect(unmapped).toMatchObject({
    changed: undefined,
    copy: { untraced: [{ why: 'a bundle with no source map' }] },
  })
})

test('an eval module is traced inside its string, and its columns can be taken back', async () => {
  const source = `const text = "é\\n\u0001"; function fail() { throw new Error(text) }\nfail()`
  const quoted = (code, name) =>
    `eval(${JSON.stringify(`${code}\n//# sourceURL=webpack://shop/./${name}?`)});`
  const bundle = `// __webpack_require__\n${quoted(ADD, 'node_modules/a/index.js')}\n${quoted(source, 'src/a.js')}`
  const traced = await setUp({ 'src/a.js': source }).send('/main.js', bundle)
  expect(placesIn(traced)).toEqual(['fail src/a.js:1-1'])
  const columnIn = (code) =>
    Number(/a\.js\?:1:(\d+)/.exec(runInNewContext(`try{${code}\n}catch(e){e.stack}`))[1])
  const shifts = traced.copy.shifts['webpack://shop/./src/a.js?']
  expect(columnIn(traced.changed)).toBeGreaterThan(columnIn(bundle))
  expect(columnBefore(shifts, 1, columnIn(traced.changed))).toBe(columnIn(bundle))
})

test.each([
  ['/js/jquery.min.js', ADD, undefined],
  ['/vendor/chart.js', ADD, undefined],
  ['/js/chart.js', `/*! Chart v4.1.0 | MIT */\n${ADD}`, undefined],
  ['/constants.js', 'const a = 1', undefined],
  ['/broken.js', 'function (', 'it does not parse'],
  ['/lost.js', `${ADD}\n//# sourceMappingURL=lost.js.map`, 'its source map cannot be read'],
  ['/bad.js', `${ADD}\n//# sourceMappingURL=data:application/json,%7B`, 'its source map cannot be read'],
  ['/packed.js', `${ADD};`.repeat(30), 'minified, with no source map'],
  ['/wide.js', Buffer.from(`\ufeff${ADD}`, 'utf16le'), 'it is in UTF-16'],
  ['/sjis.js', Buffer.from(`${ADD} // \x95\x5c`, 'latin1'), 'it is not in UTF-8'],
  ['/named.js', Buffer.from('function f(caf\xe9) {}', 'latin1'), 'it is not in UTF-8'],
])('%s goes out as it came', async (url, body, why) => {
  const { changed, copy } = await setUp().send(url, body)
  expect(changed).toBeUndefined()
  expect(copy.untraced.map((one) => one.why)).toEqual(why ? [why] : [])
})

test('a byte order mark and bytes that are not UTF-8 stay', async () => {
  const { send } = setUp()
  expect((await send('/a.js', `\ufeff${ADD}`)).changed.toString('hex', 0, 3)).toBe('efbbbf')
  const { changed } = await send('/b.js', Buffer.from(`${ADD}; x = "\xc4\xe3\xba\xc3"`, 'latin1'))
  expect(changed.toString('latin1')).toMatch(/__taplineCall.*; x = "\xc4\xe3\xba\xc3"$/)
})

test('a copy is the same from any instrumenter, until a digest pins it or the variant changes', async () => {
  let variant = ''
  const additions = { variant: () => variant, moreInsertions: () => [{ offset: 0, text: `/*${variant}*/` }] }
  const { send, instrumenter } = setUp({}, additions)
  const first = await send('/a.js', ADD)
  expect((await setUp().send('/a.js?v=2', ADD)).changed).toEqual(first.changed)
  expect(await send('/a.js', ADD)).toBe(first)

  variant = 'one point'
  expect(instrumenter.isCurrent(first.copy)).toBe(false)
  expect(`${(await send('/a.js', ADD)).changed}`).toContain('/*one point*/')

  const digest = createHash('sha512').update(ADD).digest('base64')
  instrumenter.pinned.collect(`integrity="sha512-${digest.replaceAll('+', '&#x2B;')}"`)
  expect((await send('/a.js', ADD)).changed).toBeUndefined()
})

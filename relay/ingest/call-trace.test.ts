import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { run, traced } from '../instrument/fixtures/run.js'
import { storedBatch } from '../model/base/trace-data.ts'
import { compareCalls } from '../model/calls/compare.ts'
import { joinBatches } from '../model/calls/trace.ts'
import { foldedRows } from '../model/calls/tree.ts'
import { call } from '../model/kinds/call.ts'
import { createMasking } from '../store/masking.ts'
import { callText, treeText } from '../text/calls.ts'
import { createTraceReader } from './call-trace.ts'

const root = mkdtempSync(join(tmpdir(), 'tapline-calls-'))
afterAll(() => rmSync(root, { recursive: true }))

/** Runs a script under the real tracer, and reads its batch as the relay does. */
async function read(source, { isAtLoad = false, logged = [], isKnown = true, isEdited = false } = {}) {
  writeFileSync(join(root, 'app.js'), source)
  const { code, sites } = traced(source)
  const body = JSON.parse((await run(code, { hasTracer: true })).rig.take())
  for (const { waiting } of body.calls) if (waiting) waiting.ms = 3000
  const lineOf = (offset) => source.slice(0, offset).split('\n').length
  const placed = sites.map(({ start, end, ...site }) => ({
    ...site,
    loc: { file: 'app.js', line: lineOf(start), column: start },
    endLine: lineOf(end),
  }))
  const t = Math.min(...[...body.calls, ...body.catches].map((one) => one.t))
  const at = Date.now() + (isEdited ? -60_000 : 60_000)
  const logFile = join(root, 'events.ndjson')
  const envelope = { seq: 1, ts: new Date(at).toISOString(), at: at + 500, device: 'd', stream: 's' }
  writeFileSync(logFile, logged.map((line) => `${JSON.stringify({ ...envelope, ...line })}\n`).join(''))
  const readTrace = createTraceReader({
    recording: { meta: { root }, logFile },
    masker: createMasking().masker,
    tracedScript: (key) => (isKnown ? { key, files: ['app.js'], sites: placed } : undefined),
  })
  const batch = await readTrace({ t, body }, at, { key: 'd/s', startedAt: isAtLoad ? at : 0 })
  const stored = JSON.parse(JSON.stringify(batch.body))
  expect(storedBatch(stored)).toBe(true)
  return { ...batch, calls: joinBatches([{ line: { ...envelope, at }, body: stored }]) }
}

async function findings(source, options) {
  return (await read(source, options)).findings().map((found) => `${call.text(found)} :${found.loc.line}`)
}

const FAILS = 'function parse(text) { throw new Error("bad coupon") }\n'

describe('findings', () => {
  test.each([
    [
      'a swallowed error, once',
      `${FAILS}function step(text) { parse(text) }\nfunction apply() { try { step("x") } catch {} } apply(); apply()`,
      ['apply swallowed Error: bad coupon, from parse("x") :3'],
    ],
    [
      'a swallowed rejection',
      'async function send() { throw new Error("down") }\nsend().catch(() => {})',
      ['catch callback swallowed Error: down, from send() :2'],
    ],
    [
      'only the source of a NaN',
      'const cents = (text) => text * 100\nlet sum; const shown = () => "€" + sum; function add(item) { sum = cents(item.price) } add({ price: "1,5" }); shown()',
      ['cents("1,5") returned NaN, the first NaN :1'],
    ],
    [
      'two sources of NaN',
      'const cents = (text) => text * 100\nconst share = (a, b) => a / b\ncents("x"); share(0, 0)',
      ['cents("x") returned NaN, the first NaN :1', 'share(0, 0) returned NaN :2'],
    ],
    [
      'a second NaN that comes from a list',
      'const size = (text) => parseInt(text)\nconst mean = (list) => 0 / list.length\nsize("auto"); mean([])',
      ['size("auto") returned NaN, the first NaN :1', 'mean([]) returned NaN :2'],
    ],
    [
      'a NaN inside a result',
      'const order = (n) => ({ sums: { tax: n * undefined } }); order(2)',
      ['order(2) returned NaN in sums.tax, the first NaN :1'],
    ],
    [
      'a NaN that is first seen as an argument',
      'function show(cents) {}\nfunction pay(text) { show(text * 1) } pay("x")',
      ['show(NaN) received NaN in cents from pay, the first NaN :1'],
    ],
    [
      'an invalid date',
      'const day = (text) => new Date(text); const label = (date) => String(date); label(day("31.12."))',
      ['day("31.12.") returned Invalid Date, the first Invalid Date :1'],
    ],
    [
      'the innermost unsettled call, at its await',
      'async function lock(id) {\n  await new Promise(Object)\n}\nasync function save() { await lock(7) } save()',
      ['lock(7) had not settled after waiting here for 3.0s :2'],
    ],
  ])('has %s', async (_, source, expected) => {
    expect(await findings(source)).toEqual(expected)
  })

  test.each([
    ['a rethrow', `${FAILS}function apply(n) { try { parse() } catch (e) { if (n) throw e } } apply(0)`],
    [
      'an error that is shown',
      `${FAILS}const setError = Object; try { parse() } catch (e) { setError(e.message) }`,
    ],
    [
      'an error whose message is put into a text',
      `${FAILS}function out(text) {}\nfunction apply() { try { parse() } catch (e) { out("Failed: " + e.message) } } apply()`,
    ],
    ['an aborted request', 'class AbortError extends Error {} try { throw new AbortError("stop") } catch {}'],
    ['a thrown promise', 'try { throw Promise.resolve() } catch {}'],
    [
      'a test by trying',
      `${FAILS}function isCoupon() { try { return parse() } catch { return false } } isCoupon()`,
    ],
    [
      'nothing stored',
      'const getItem = () => null; function get() { try { return JSON.parse(getItem() || "") } catch {} } get()',
    ],
    [
      'an empty field',
      'const amount = (text) => parseFloat(text); const twice = (n) => n * 2; twice(amount(""))',
    ],
    ['letters in a word', 'const same = (text) => text; same("NaNa and xNaN1")'],
    [
      'a polling loop',
      'async function next() { await new Promise(Object) }\nasync function watch() { while (true) await next() } watch()',
    ],
    [
      'a timer',
      'const sleep = () => new Promise(Object)\nasync function toast() { await sleep(3000) } toast()',
    ],
  ])('has no alarm for %s', async (_, source) => {
    expect(await findings(source)).toEqual([])
  })

  test('a missing feature is routine only at load, and bad stored data never is', async () => {
    const probing = 'try { new Missing() } catch {}'
    expect(await findings(probing, { isAtLoad: true })).toEqual([])
    expect(await findings(probing)).toHaveLength(1)
    expect(await findings('try { JSON.parse("{oops") } catch {}', { isAtLoad: true })).toHaveLength(1)
  })

  test('an error that its own page logged or sent is not swallowed', async () => {
    const source = `${FAILS}try { parse() } catch {}`
    const warning = { kind: 'console', name: 'warn', data: { args: ['Failed: bad coupon'] } }
    const report = { kind: 'network', name: 'fetch', data: { requestBody: '{"m":"bad coupon"}' } }
    expect(await findings(source, { logged: [warning] })).toEqual([])
    expect(await findings(source, { logged: [report] })).toEqual([])
    expect(await findings(source, { logged: [{ ...warning, stream: 'other' }] })).toHaveLength(1)
  })
})

test('calls of an unknown script are counted as unplaced, and an edited file gives no code', async () => {
  const source = 'const one = () => 1; one(); one()'
  expect((await read(source, { isKnown: false })).data).toMatchObject({ calls: 0, unplaced: 2 })
  expect((await read(source)).body.sites[0].code.lines).toEqual([source])
  expect((await read(source, { isEdited: true })).body.sites[0].code).toBeUndefined()
})

describe('the tree', () => {
  const cause = { text: 'tap', seq: 1 }
  const rowsOf = (calls, filter) =>
    Array.from(foldedRows(calls, { causeOf: () => cause, turnStarts: [] }, filter), ([row]) => row)
  const HOT = `const half = (n) => (n === 4000 ? NaN : n / 2); const fee = (n) => n - 1000
    function all() { for (let n = 0; n < 5000; n++) half(n); return [fee(1899), fee(2899)] } all()`

  test('folds a hot function, counts every call, and keeps the odd one apart', async () => {
    const rows = rowsOf((await read(HOT)).calls)
    expect(rows.map(({ depth, fn, count, returned }) => [depth, fn, count, returned])).toEqual([
      [0, 'all', 1, [899, 1899]],
      [1, 'half', 4999, 0],
      [1, 'half', 1, '[NaN]'],
      [1, 'fee', 1, 899],
      [1, 'fee', 1, 1899],
    ])
    expect(callText(rows[1])).toContain('×4999 (first shown)')
    expect(callText(rows[2])).toContain('(arguments read at exit)')
  })

  test('finds a whole number, and the call that made it', async () => {
    expect(rowsOf((await read(HOT)).calls, { grep: '899' })).toMatchObject([
      { fn: 'all', isSource: undefined },
      { fn: 'fee', args: { n: 1899 }, isSource: true },
    ])
  })

  test('keeps to its room, with what went wrong and the calls that led to it', async () => {
    const many = Array.from({ length: 300 }, (_, n) => `function f${n}() { return "\\u001b[2J" } f${n}()`)
    const source = `const c = () => NaN; const b = () => void c(); const a = () => b(); a()\n${many.join('\n')}`
    const { text, shown } = treeText(rowsOf((await read(source)).calls), 1000)
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(1000)
    expect(shown.slice(0, 3).map(({ fn }) => fn)).toEqual(['a', 'b', 'c'])
    expect(text).not.toContain('\u001b')
  })
})

test('a comparison passes over ids, times and masks, and claims no absence from a trace with holes', async () => {
  const app = (rate, more) => `
    const start = (token) => ({ id: Math.random().toString(36), on: new Date(Date.now() + ${rate}), token, luck: Math.random() })
    const tax = (cents) => cents * ${rate}; const total = (cents) => cents + tax(cents); const retry = () => 1
    start("secret-of-${rate}"); total(1000); ${more}`
  const a = { calls: (await read(app(2, 'retry()'))).calls, isWhole: true }
  const b = { calls: (await read(`\n${app(3, '')}`)).calls, isWhole: true }
  expect(compareCalls(a, b)).toMatchObject({
    first: [
      { fn: 'tax', returned: 2000 },
      { fn: 'tax', returned: 3000 },
    ],
    only: [[{ fn: 'retry' }], []],
  })
  expect(compareCalls(a, { ...b, isWhole: false })).toMatchObject({ only: [[], []], limit: 'holes' })
})

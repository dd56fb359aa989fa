import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping'
import { buildSync } from 'esbuild'
import { describe, expect, test } from 'vitest'
import { linesWithCode } from '../project/lines-with-code.ts'
import { checkExpression } from './expressions.ts'
import { run } from './fixtures/run.js'
import { followLine, lineHashesOf } from './follow-line.ts'
import { applyInsertions, inOrder } from './insertions.ts'
import { planLogPoints } from './log-points.ts'
import { parseScript } from './syntax.ts'
import { planTrace } from './trace.ts'

const CART = `const rate: number = 2
const fee = (weight: number) => weight * rate
function total(items: number[]) {
  let sum = 0
  for (const price of items)
    if (price < 0) continue
    else
      sum += price
  return {
    sum,
    fee: fee(sum),
  }
}
async function pay() {
  const order = total([5, -1, 7])
  await log(JSON.stringify(order))
}
pay()`

function positionIn(code, offset) {
  const before = code.slice(0, offset).split('\n')
  return { line: before.length, column: before.at(-1).length }
}

function build(contents, minify) {
  const stdin = { contents, loader: 'ts', sourcefile: 'cart.ts' }
  const options = {
    stdin,
    minifyIdentifiers: minify,
    minifyWhitespace: minify,
    format: 'iife',
    outfile: 'out.js',
  }
  const [map, script] = buildSync({ ...options, sourcemap: 'external', write: false }).outputFiles
  const trace = new TraceMap(map.text)
  return {
    code: script.text,
    positionOf: (offset) => originalPositionFor(trace, positionIn(script.text, offset)),
  }
}

/** Runs a script with one log point, traced as it would be, and gives the data of each hit. */
async function hits({ code, positionOf }, text, point) {
  const program = parseScript(code)
  const added = planLogPoints(code, program, { text, positionOf }, [
    { name: 'p', lineHashes: lineHashesOf(text), ...point },
  ])
  const insertions = inOrder([...planTrace(program, code, { key: 'k' }).insertions, ...added.insertions])
  const { logged, rig } = await run(applyInsertions(code, insertions), { hasTracer: true })
  expect(logged).toEqual((await run(code)).logged)
  rig.closeWindows()
  return added.placings[0].why ?? [...rig.probes].map((probe) => JSON.parse(probe)[1])
}

test('a Svelte prop with a default is read as its value', async () => {
  const source = 'const $ = { prop: (value) => () => value }\nconst step = $.prop(5)\nlog(step())'
  expect(await hits(build(source, false), source, { line: 3, expressions: ['step'] })).toEqual([{ step: 5 }])
})

describe.each([false, true])('in TypeScript, minified: %s', (minify) => {
  test.each([
    [2, ['weight', 'rate'], [{ weight: 12, rate: 2 }]],
    [3, ['items.length'], [{ 'items.length': 3 }]],
    [
      8,
      ['{ sum }', 'items.filter((one) => one > price)[0]'],
      [
        { '{ sum }': { sum: 0 }, 'items.filter((one) => one > price)[0]': 7 },
        { '{ sum }': { sum: 5 }, 'items.filter((one) => one > price)[0]': '[undefined]' },
      ],
    ],
    [11, ['sum'], [{ sum: 12 }]],
    [
      16,
      ['order.fee', 'order.no.such'],
      [{ 'order.fee': 24, 'order.no.such': expect.stringMatching(/^\[threw TypeError/) }],
    ],
  ])('line %i logs %j', async (line, expressions, expected) => {
    expect(await hits(build(CART, minify), CART, { line, expressions })).toEqual(expected)
  })

  test('a condition picks the hits', async () => {
    expect(
      await hits(build(CART, minify), CART, { line: 6, expressions: ['price'], when: 'price < 0' }),
    ).toEqual([{ price: -1 }])
  })

  test('a point on any line leaves the app as it was, and a name that is not there never reads another’s value', async () => {
    const letters = [...'acefinorstu']
    for (const line of linesWithCode('cart.ts', CART)) {
      const found = await hits(build(CART, minify), CART, { line, expressions: letters })
      expect(Object.keys(found[0])).toEqual(letters)
      for (const value of Object.values(found[0])) expect(value).toMatch(/^\[threw ReferenceError/)
    }
  })
})

test.each([
  ['_money__WEBPACK_IMPORTED_MODULE_0__', '(0,$.toCents)(1)'],
  ['__TURBOPACK__imported__module__$5b$project$5d2f$src$2f$money$2e$js', '(0,$["toCents"])(1)'],
])('an import is found in %s, with no map of columns', async (variable, call) => {
  const text = "import { toCents as cents } from './money.js'\ncents(1)"
  const code = `var ${variable} = { toCents: (n) => n * 100 }\n;${call.replace('$', () => variable)}`
  const positionOf = (offset) => ({ line: positionIn(code, offset).line })
  expect(await hits({ code, positionOf }, text, { line: 2, expressions: ['cents(3)'] })).toEqual([
    { 'cents(3)': 300 },
  ])
})

test('a hot loop is folded', async () => {
  const text = 'for (let i = 0; i < 5000; i++)\n  Math.abs(i)'
  const found = await hits(build(text, false), text, { line: 2, expressions: ['i'] })
  expect(found.slice(19)).toEqual([{ i: 19 }, { '(more hits, not logged)': 4980 }])
})

test.each([
  ['lines added above', (lines) => ['// new', '', ...lines], 10],
  ['a formatter', (lines) => lines.map((line) => `\t${line.trim()};\r`), 8],
  ['an edit of the line itself', (lines) => lines.with(7, 'sum += price || 0'), 8],
  ['a move of its function', (lines) => [...lines.slice(13), ...lines.slice(0, 13)], 13],
  ['its removal', (lines) => lines.toSpliced(6, 2), undefined],
])('a point follows its line through %s', (_, edit, expected) => {
  expect(followLine(lineHashesOf(CART), 8, edit(CART.split('\n')).join('\n'))).toBe(expected)
})

test.each(['items.', 'a) + (b', 'await x', 'total = 1', 'n++', 'x as number', 'a // b', ''])(
  '%j is refused',
  (text) => {
    expect(() => checkExpression(text)).toThrow(/does not parse|would change the app/)
  },
)

test('only lines that run have code', () => {
  const script = "import a from 'a'\n// why\ninterface B {\n  c: 1\n}\nexport function d() {\n\n  return a\n}"
  expect([...linesWithCode('a.ts', script)]).toEqual([6, 8])
  expect([...linesWithCode('a.vue', `<script>\n${script}\n</script>\n<template>\n<p>{{ d() }}</p>`)]).toEqual(
    [7, 9, 12, 13],
  )
})

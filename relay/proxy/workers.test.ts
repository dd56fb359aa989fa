import { runInNewContext } from 'node:vm'
import { expect, test } from 'vitest'
import { createInjector } from './inject.ts'
import { isWorkerRequest, withWorkerProbe } from './workers.ts'

const PROBE = 'window.seen = taplineInsertions'
const edit = (code) => withWorkerProbe(code, '/w.js', PROBE)

test.each([
  ['no directive', 'result = !(function () { return this })()', false],
  ['a directive', `'use strict'; globalThis.result = !(function () { return this })()`, true],
  [
    'one with no semicolon',
    `// note\r\n"use strict"\r\nglobalThis.result = !(function () { return this })()`,
    true,
  ],
  ['a string that is no directive', `'use strict'.length; result = !(function () { return this })()`, false],
  ['a hashbang', '#!/bin/node\nresult = 1', 1],
  ['a last line that is a comment', 'result = 1 //# sourceMappingURL=w.js.map', 1],
  ['its own window and self', 'const window = 1, self = 2; result = window + self', 3],
])('a script with %s runs as before, after the probe and on the same lines', async (_name, code, result) => {
  const edited = await edit(`${code}\nglobalThis.wasFirst = !!globalThis.seen`)
  const global = {}
  runInNewContext(edited, global)
  expect(global).toMatchObject({ result, wasFirst: true })

  const [[, line, column, length, lastLine]] = global.seen
  const lines = edited.split(/\r?\n/)
  lines[line - 1] = lines[line - 1].slice(0, column - 1) + lines[line - 1].slice(column - 1 + length)
  expect(lines.slice(0, lastLine - 1)).toEqual(code.split(/\r?\n/))
})

test('a module with imports takes the probe first, and one without holds it', async () => {
  expect(await edit(`export * from './a.js'`)).toMatch(
    /^;import \w+ from"\/__tapline\/worker.js";.*'.\/a.js'\n/,
  )
  expect(await edit('export const a = await import("./a.js")')).toContain(PROBE)
})

test('a script that does not parse is left to fail by itself', async () => {
  expect(await edit('function (')).toBe('function (')
})

const MARKED = { cookie: 'a=1; tapline_worker=1' }
test.each([
  [true, { 'service-worker': 'script' }],
  [true, { 'sec-fetch-dest': 'worker', 'sec-fetch-mode': 'same-origin' }],
  [true, { 'sec-fetch-dest': 'sharedworker', 'sec-fetch-mode': 'same-origin' }],
  [true, MARKED],
  [true, { ...MARKED, 'sec-fetch-dest': 'empty', 'sec-fetch-mode': 'same-origin' }],
  [false, {}],
  [false, { 'sec-fetch-dest': 'worker', 'sec-fetch-mode': 'cors' }],
  [false, { ...MARKED, 'sec-fetch-dest': 'script', 'sec-fetch-mode': 'cors' }],
  [false, { ...MARKED, 'sec-fetch-dest': 'empty', 'sec-fetch-mode': 'cors' }],
])('it is %s that a worker starts from a request with %j', (expected, headers) => {
  expect(isWorkerRequest(headers)).toBe(expected)
})

test.each([
  ['\n<!-- a --> <!DOCTYPE html><head></head>', '\n<!-- a --> <!DOCTYPE html><head><probe></head>'],
  ['<html><head></head>', '<html><head><probe></head>'],
  ['<!-- <html> --><li>A fragment</li>', '<!-- <html> --><li>A fragment</li>'],
  ['<hr>', '<hr>'],
])('of the HTML that a service worker stores, only a document gets the probe: %j', async (sent, received) => {
  const injector = createInjector({ tag: '<probe>', amendMeta: (policy) => policy }, 'text/html', true)
  for (const character of sent) injector.write(character)
  expect(Buffer.concat(await injector.end().toArray()).toString()).toBe(received)
})

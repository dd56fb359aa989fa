import { appendFileSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { createMasking } from '../../relay/store/masking.ts'
import { chooseAddress, mentionIn } from './address.ts'
import { followFile } from './follow-file.ts'
import { readPrinted } from './printed-lines.ts'
import { createUnsent } from './unsent.ts'

const root = mkdtempSync(join(tmpdir(), 'tapline-companion-'))
for (const file of ['app.js', 'app.py', 'app.rb', 'app.php', 'app.go']) writeFileSync(join(root, file), '')
afterAll(() => rmSync(root, { recursive: true }))

function read(text) {
  const drafts = []
  const onDraft = (draft) => drafts.push(draft)
  const reader = readPrinted('stderr', {
    masker: createMasking().masker,
    nesting: 10,
    cwd: root,
    root,
    onDraft,
  })
  reader.write(text)
  reader.end()
  return drafts
}

test.each([
  [
    'app.js:7',
    'TypeError: no total',
    `\x1b[31mTypeError: no total\x1b[0m\r\n    at run (${root}/node_modules/x/y.js:1:1)\r\n    at async pay (${root}/app.js:7:3) {\r\n  code: 1\r\n}`,
  ],
  [
    'app.py:9',
    "KeyError: 'total'",
    `Traceback (most recent call last):\n  File "${root}/app.py", line 2, in view\n    pay()\n  File "${root}/app.py", line 9, in pay\n    cart['total']\nKeyError: 'total'`,
  ],
  ['app.rb:4', 'NoMethodError (undefined method):', "NoMethodError (undefined method):\n\napp.rb:4:in `pay'"],
  [
    'app.php:5',
    'Uncaught Exception: no',
    `Uncaught Exception: no\nStack trace:\n#0 ${root}/app.php(5): pay()\n#1 {main}`,
  ],
  [
    'app.go:8',
    'panic: nil map',
    `panic: nil map\n\ngoroutine 1 [running]:\nmain.pay()\n\t${root}/app.go:8 +0x1d`,
  ],
  [
    undefined,
    'java.lang.IllegalStateException: no',
    'java.lang.IllegalStateException: no\n\tat a.B.pay(B.java:3)',
  ],
])('a stack trace is one line, at %s', (place, error, trace) => {
  const [before, found, after, ...more] = read(`before\n${trace}\nafter token=abcdef123456\n`)
  expect([before.data.text, found.data.error, more]).toEqual(['before', error, []])
  expect(found.loc && `${found.loc.file}:${found.loc.line}`).toBe(place)
  expect(after.data.text).toMatch(/^after token=\[masked/)
})

test('an indented banner is no stack trace', () => {
  expect(read('VITE ready\n  Local: here\n').map(({ data }) => data)).toEqual([
    { server: true, text: 'VITE ready' },
    { server: true, text: '  Local: here' },
  ])
})

test('a log is followed through each way of rotating it', () => {
  const log = join(root, 'server.log')
  writeFileSync(log, 'old\n')
  let text = ''
  const poll = followFile(log, (part) => (text += part))
  const steps = [
    () => appendFileSync(log, Buffer.from('é').subarray(0, 1)),
    () => appendFileSync(log, Buffer.from('é1\n').subarray(1)),
    () => renameSync(log, `${log}.1`),
    () => appendFileSync(`${log}.1`, '2\n'),
    () => writeFileSync(log, '3\n'),
    () => writeFileSync(log, '4, longer than what it replaced\n'),
    () => writeFileSync(log, '\ufeff5 订单\n', 'utf16le'),
  ]
  for (const step of steps) {
    step()
    poll()
  }
  expect(text).toBe('é1\n2\n3\n4, longer than what it replaced\n5 订单\n')
})

test.each([
  ['  ➜  Local:   http://localhost:5173/shop/', [5173], 'http://localhost:5173/shop/'],
  ['Serving HTTP on 0.0.0.0 port 8000 (http://0.0.0.0:8000/) ...', [8000], 'http://localhost:8000/'],
  ['Example app listening on port 3000', undefined, 'http://localhost:3000/'],
  ['API at http://localhost:3001\n- Local: http://localhost:3000', [3000, 3001], 'http://localhost:3000/'],
  ['Using the admin at http://localhost:8080', [4000], 'http://localhost:4000/'],
  ['Using the admin at http://localhost:8080', [], undefined],
  ['Proxy created: /api -> http://localhost:8080', undefined, undefined],
  ['ready', [4000, 4001], undefined],
])('%j with the ports %j is at %s', (printed, ports, expected) => {
  const target = chooseAddress(
    printed.split('\n').flatMap((line) => mentionIn(line) ?? []),
    ports,
    Infinity,
  )
  expect(target && target.origin + target.path).toBe(expected)
})

test('a flood is counted, and costs no probe', () => {
  const unsent = createUnsent()
  for (let line = 0; line < 1000; line++) unsent.add({ at: 1000, kind: 'output', name: 'stdout', data: {} })
  unsent.add({ at: 1000, kind: 'probe', name: 'paid', data: null })
  expect(unsent.next().slice(200)).toMatchObject([
    { name: 'paid' },
    { name: 'omitted', data: { lines: 800 } },
  ])
})

import { readFileSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../rig/index.ts'
import { commit } from '../source/repository.ts'

const BUG = 'exports.total = (a, b) => a - b\n'
const FIX = 'exports.total = (a, b) => a + b\n'
const checkOf = (module) => `require('assert').ok(require('${module}').total(1, 2) === 3)\n`

function caseIn(tapline) {
  const check = (phase) => tapline.run('observe', '--phase', phase, '--', 'node', 'check.js')
  const wider = (code = '0') => tapline.run('observe', '--wider', '--', 'node', '-e', code)
  async function verdict() {
    const { code, stdout } = await tapline.run('verdict')
    return `${code} ${stdout}`
  }
  async function prove() {
    await check('post-fix')
    await wider()
    return verdict()
  }
  return { check, wider, verdict, prove }
}

test('comments, committed probes, saved output and an edited test are no fix', async ({ tapline }) => {
  const { check, prove } = caseIn(tapline)
  const git = commit(tapline, { 'total.js': BUG, 'check.js': checkOf('./total.js') })
  await check('pre-fix')
  tapline.write('total.js', `// Adds up.\n\n${BUG}console.log('[tapline] loaded')\n`)
  git('commit', '-qam', 'Add a probe')
  tapline.write('evidence.txt', (await tapline.run('logs')).stdout)
  tapline.write('notes.json', '{}')
  tapline.write('check.js', "require('assert').ok(true)\n")
  expect(await prove()).toMatch(
    /^6 INCONCLUSIVE.*Only the test changed, which is no fix: check.js.*Not counted.*notes.json.*looked in the project.*tapline track/s,
  )
  tapline.write('total.js', `${BUG}exports.unused = 1\n`)
  expect(await prove()).toMatch(/^6 FIX_UNVERIFIED.*check.js changed between a1 and a4/s)
})

test('a test that did not exist reproduced nothing', async ({ tapline }) => {
  const { check, prove } = caseIn(tapline)
  commit(tapline, { 'total.js': BUG })
  await check('pre-fix')
  tapline.write('total.js', FIX)
  tapline.write('check.js', checkOf('./total.js'))
  expect(await prove()).toMatch(/^6 FIX_UNVERIFIED.*did not run the same test/s)
})

test('a proof ends with a revert or a torn failure, and outlasts a mistyped check', async ({ tapline }) => {
  const { check, wider, verdict, prove } = caseIn(tapline)
  commit(tapline, { 'src/coverage/total.js': BUG, 'check.js': checkOf('./src/coverage/total.js') })
  await check('pre-fix')
  tapline.write('src/coverage/total.js', FIX)
  await wider('tset')
  expect(await prove()).toMatch(/^6 REGRESSION_DETECTED.*tapline withdraw a2/s)
  expect((await tapline.run('withdraw', 'a1', '--reason', 'Awkward')).code).toBe(2)
  await tapline.run('withdraw', 'a2', '--reason', 'Mistyped')
  expect(await verdict()).toMatch(
    /^0 FIX_PROVEN.*The change: src\/coverage\/total.js.*a4 \(node -e 0\) passed/s,
  )
  expect((await tapline.json('casefile')).markdown).toContain('a2 (node -e tset) was withdrawn: Mistyped')

  tapline.write('src/coverage/total.js', BUG)
  expect(await verdict()).toMatch(/^6 FIX_UNVERIFIED.*back to what it was when a1/s)
  expect((await tapline.json('casefile')).verdict).toBe('FIX_UNVERIFIED')

  await check('post-fix')
  tapline.write('src/coverage/total.js', FIX)
  const { logFile } = await tapline.json('status')
  truncateSync(logFile, readFileSync(logFile).length - 20)
  expect(await verdict()).toMatch(/^6 STILL_BROKEN.*a5 still shows.*recording is damaged/s)
})

test('a fix is found among 5,000 files with no git', async ({ tapline }) => {
  const { check, prove } = caseIn(tapline)
  for (let n = 0; n < 5000; n++) tapline.write(`a/${n}.js`, `${n}`)
  tapline.write('z/z/total.js', BUG)
  tapline.write('check.js', checkOf('./z/z/total.js'))
  await check('pre-fix')
  tapline.write('z/z/total.js', FIX)
  expect(await prove()).toMatch(/^0 FIX_PROVEN.*The change: z\/z\/total.js\./s)
})

test('track makes a prompt count at once, and a folder beside the project from the next reproduction @long', async ({
  tapline,
}) => {
  const { check, verdict, prove } = caseIn(tapline)
  commit(tapline, { 'prompt.md': 'Subtract', 'check.js': checkOf('../lib/total.js') })
  tapline.write('../lib/total.js', BUG)
  await check('pre-fix')
  tapline.write('../lib/total.js', FIX)
  expect(await prove()).toMatch(/^6 INCONCLUSIVE.*tapline track/s)
  for (const wrong of ['..', 'missing']) expect((await tapline.run('track', wrong)).code).toBe(2)
  expect((await tapline.run('track', '../lib')).stdout).toContain('undo the fix')
  tapline.write('../lib/total.js', BUG)
  await check('pre-fix')
  tapline.write('../lib/total.js', FIX)
  tapline.write('prompt.md', 'Add')
  await tapline.run('observe', '--phase', 'post-fix', '--repeat', '5', '--', 'node', 'check.js')
  expect(await prove()).toMatch(/^0 FIX_PROVEN.*The change: ..\/lib\/total.js\./s)
  await tapline.run('track', join(tapline.root, 'prompt.md'))
  expect(await verdict()).toMatch(/^0 FIX_PROVEN.*The change: ..\/lib\/total.js, prompt.md\./s)
})

test('what a dev server writes during checkpoints is no fix', async ({ tapline }) => {
  commit(tapline, { 'total.js': BUG, 'db.json': '[]' })
  await tapline.run('start', '--no-tunnel', '--no-open')
  async function placeOrder(id, phase, result) {
    await tapline.run('checkpoint', '--phase', phase, '--title', 'Order')
    await tapline.waitForEvent(({ name, attempt }) => name === 'code' && attempt === id)
    tapline.write('db.json', `["${id}"]`)
    await tapline.run('answer', id, result)
    await tapline.run('await', id)
  }
  await placeOrder('a1', 'pre-fix', 'reproduced')
  await placeOrder('a2', 'post-fix', 'passed')
  expect(await caseIn(tapline).verdict()).toMatch(
    /^6 INCONCLUSIVE.*data that the app writes are no fix: db.json/s,
  )
})

test('a suite may gain a case, but not lose one, and a fix may not break another @posix @long', async ({
  tapline,
}) => {
  const { wider, verdict } = caseIn(tapline)
  const suite = (...flags) => tapline.run('observe', ...flags, '--', 'npm', 'test')
  const cases = (...rows) =>
    `const { test } = require('node:test')\nconst { total } = require('../total.js')\n${rows.join('\n')}\n`
  const expects = (a, b, sum) =>
    `test('${'x'.repeat(a)}', (t) => {\n  require('assert').equal(total(${a}, ${b}), ${sum})\n})`
  const scripts = (unit) => JSON.stringify({ scripts: { test: 'npm run -s unit', unit } })
  commit(tapline, { 'total.js': BUG, 'package.json': scripts('node test/total.js') })
  tapline.write('test/total.js', cases(expects(5, 0, 5), expects(1, 2, 3)))
  await suite('--phase', 'pre-fix')
  await suite('--wider')

  tapline.write('total.js', 'exports.total = () => 3\n')
  tapline.write('package.json', scripts('true'))
  await suite('--phase', 'post-fix')
  expect(await verdict()).toMatch(/^6 FIX_UNVERIFIED.*script in package.json changed/s)
  tapline.write('package.json', scripts('node test/total.js'))
  await suite('--wider')
  expect(await verdict()).toMatch(/^6 REGRESSION_DETECTED/)

  tapline.write('total.js', FIX)
  tapline.write('test/total.js', cases(expects(5, 0, 5), expects(1, 2, 3), expects(2, 2, 4)))
  await suite('--phase', 'post-fix')
  await suite('--wider')
  await wider()
  expect(await verdict()).toMatch(/^0 FIX_PROVEN.*Tests changed too: test\/total.js/s)
  tapline.write('test/total.js', cases(expects(5, 0, 5), 'if (false)', expects(1, 2, 3), expects(2, 2, 4)))
  expect(await verdict()).toMatch(/^6 FIX_UNVERIFIED.*test\/total.js has changed since/s)
})

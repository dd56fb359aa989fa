import { expect, test } from 'vitest'
import { judgeReplay } from './judge.ts'
import { matchOf } from './match.ts'
import { criterionFor, criterionOfErrors } from './symptom.ts'

const loc = { file: 'cart.js', line: 4, column: 1 }
const line = (kind, name, data, more = {}) => ({ seq: 9, at: 1100, kind, name, data, stream: 's', ...more })
const tap = line('touch', 'click', {}, { at: 1000 })
const error = (message, more = {}) => line('error', 'uncaught', { name: 'TypeError', message }, more)
const probe = (data = null) => line('probe', 'total', data)
const request = (method, status = 200) => line('network', 'fetch', { method, url: '/api/cart', status })
const load = (url) => line('navigation', 'load', { url })
const stall = (ms, data = {}) => line('perf', 'stall', data, { ms })

/** Each screen is a list of texts, and stands for a second. */
function run(screens, ...lines) {
  return {
    stepTimes: [0, 1000],
    since: 0,
    until: 9000,
    lines: [tap, ...lines],
    screens: screens.map((texts, n) => ({ since: 500 + n * 1000, items: texts.map((text) => ['', text]) })),
    calls: [],
  }
}

const WRONG = [['Total €49.00'], ['Total', '€0.00']]
const RIGHT = [['Total €49.00'], ['Total €61.50']]

function judge({ phone, replay, symptom, phase = 'pre-fix', earlier, ...played }) {
  const criterion = symptom ? criterionFor(symptom, phone) : criterionOfErrors(phone, () => false)
  const original = { id: 'a1', answer: { result: 'reproduced' } }
  const reproduction = earlier && { id: 'a2', answer: { symptom, ...earlier } }
  const { result, note = '' } = judgeReplay(
    { phase, original, phone, criterion, reproduction },
    { observed: replay, unsent: [], failedLoads: [], isComplete: true, ...played },
    matchOf(phone, replay),
  )
  return `${result} ${note}`.trim()
}

const shows = { phone: run(WRONG), symptom: { shows: 'Total €0.00' } }
const fixed = { ...shows, replay: run(RIGHT), phase: 'post-fix', earlier: {} }
const lacks = { phone: run(WRONG), symptom: { lacks: '€61.50' } }
const frozen = { phone: run([], stall(900)), symptom: { freezes: 500 } }
const placeholder = { ...run([['Total €0.00'], ['Total €49.00']]), stepTimes: [0, 2000] }
const broken = run(WRONG, error('a is null', { loc }))

test.each([
  [/^reproduced$/, { ...shows, replay: run(WRONG) }],
  [/^reproduced$/, { ...shows, replay: run(WRONG), failure: 'Step 3 failed.' }],
  [/^not_reproduced$/, { ...shows, replay: run(RIGHT) }],
  [/^inconclusive .*no record of its screen/, { ...shows, replay: run([]) }],
  [/^passed$/, fixed],
  [/^failed$/, { ...fixed, replay: run(WRONG) }],
  [/^inconclusive .*no replay .* reproduced/, { ...fixed, earlier: undefined }],
  [/^inconclusive .*no replay .* reproduced/, { ...fixed, earlier: { symptom: { shows: 'Total' } } }],
  [/^passed$/, { ...fixed, earlier: { symptom: undefined, match: { same: true } } }],
  [/^inconclusive Step 2 failed/, { ...fixed, failure: 'Step 2 failed.' }],
  [/^inconclusive .*incomplete/, { ...fixed, isComplete: false }],
  [/^inconclusive .*error that the phone did not/, { ...fixed, replay: run(RIGHT, error('oops')) }],
  [/^inconclusive .*blank/, { ...fixed, replay: run([[]]) }],
  [/^inconclusive .*POST \/quote was not sent/, { ...fixed, unsent: ['POST /quote'] }],
  [/^passed$/, { ...fixed, unsent: ['POST /stats'], earlier: { unsent: ['POST /stats'] } }],

  [/^inconclusive .*shop.js \(500\) failed/, { ...fixed, failedLoads: ['/shop.js (500)'] }],
  [
    /^passed$/,
    { ...fixed, failedLoads: ['/a.css (404)'], earlier: { details: { failedLoads: ['/a.css (404)'] } } },
  ],
  [/^inconclusive .*cart \(401\) failed/, { ...fixed, replay: run(RIGHT, request('GET', 401)) }],
  [/^passed$/, { ...fixed, replay: run(RIGHT, request('POST', 422)) }],
  [
    /^inconclusive .*to \/login.*--storage-state/,
    { ...fixed, phone: run(WRONG, load('/cart')), replay: run(RIGHT, load('/login')) },
  ],
  [/^inconclusive .*only before the first step/, { ...fixed, replay: placeholder }],
  [/^failed$/, { ...fixed, phone: placeholder, replay: placeholder }],
  [/^passed$/, { ...fixed, symptom: { shows: '0.00' }, replay: run([['Total €10.00']]) }],

  [/^inconclusive .*500/, { ...lacks, replay: run([['Server error']]), failedLoads: ['/ (500)'] }],
  [/^reproduced$/, { ...lacks, replay: run(WRONG), failedLoads: ['/ (500)'] }],
  [/^reproduced$/, { ...lacks, replay: run(WRONG) }],
  [/^inconclusive/, { ...lacks, replay: run(WRONG), failure: 'Step 2 failed.' }],
  [/^passed$/, { ...lacks, replay: run(RIGHT), phase: 'post-fix', earlier: {}, unsent: ['POST /stats'] }],

  [/^reproduced$/, { ...frozen, replay: run([], stall(600)) }],
  [/^not_reproduced$/, { ...frozen, replay: run([], stall(300), stall(800, { loading: true })) }],

  [/^reproduced$/, { phone: broken, replay: run(WRONG, error('null is not an object', { loc })) }],
  [/^inconclusive .*did not have the phone’s error/, { phone: broken, replay: run(WRONG) }],
  [/^passed$/, { phone: broken, replay: run(RIGHT), phase: 'post-fix', earlier: {} }],
  [/^failed$/, { phone: broken, replay: broken, phase: 'post-fix', earlier: { match: { same: true } } }],
  [
    /^inconclusive .*may not be the bug/,
    {
      phone: broken,
      replay: run(RIGHT, error('a is null')),
      phase: 'post-fix',
      earlier: { match: { same: true } },
    },
  ],

  [/^reproduced$/, { phone: run(WRONG, probe()), replay: run(WRONG, probe()) }],
  [/^inconclusive It differs/, { phone: run(WRONG, probe()), replay: run(RIGHT, probe()) }],
  [/^inconclusive .*no screen/, { phone: run([], probe()), replay: run([], probe()) }],
  [/^reproduced$/, { phone: run([], probe({ cents: 0 })), replay: run([], probe({ cents: 0 })) }],
  [
    /^inconclusive .*no error or symptom/,
    { phone: run(WRONG), replay: run(WRONG), phase: 'post-fix', earlier: {} },
  ],
])('%s, case %#', (expected, facts) => expect(judge(facts)).toMatch(expected))

test.each([
  ['a clock’s seconds', run([['Sent 10:04:31']]), run([['Sent 10:04:33']]), undefined],
  ['its hours', run([['Sent 10:04:31']]), run([['Sent 11:04:31']]), 'screen'],
  ['a flash', run([['Pay'], ['Failed'], ['Pay']]), run([['Pay']]), 'screen'],
  ['the order of a list', run([['Ant', 'Bee']]), run([['Bee', 'Ant']]), 'screen'],
  ['a row that comes twice', run([['Ant', 'Ant']]), run([['Ant']]), 'screen'],
  ['how often it polls', run([], request('GET'), request('GET')), run([], request('GET')), undefined],
  ['how often it orders', run([], request('POST'), request('POST')), run([], request('POST')), 'requests'],
  ['a status', run([], request('GET', 500)), run([], request('GET')), 'requests'],
  ['a probe’s value', run([], probe({ cents: 0 })), run([], probe({ cents: 1250 })), 'probes'],
  ['a new probe', run([], probe()), run([], probe(), line('probe', 'cart.js:4', {})), undefined],
])('runs that differ in %s', (_what, phone, replay, aspect) => {
  expect(matchOf(phone, replay).partedAt?.in).toBe(aspect)
})

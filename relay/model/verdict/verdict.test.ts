import { expect, test } from 'vitest'
import { failureInterval } from './rates.ts'
import { judge } from './verdict.ts'

const phone = (os, browser, info = {}) => ({ os, browser, info: { touch: true, ...info } })
const devices = {
  pixel: phone('Android 14', 'Chrome 156'),
  galaxy: phone('Android 15', 'Chrome 157'),
  iphone: phone('iOS 18', 'Safari 18'),
  robot: phone('Android 14', 'Chrome 156', { automated: true }),
}

function attempt(result, code, { evidence = {}, answer = {}, ...more } = {}) {
  return {
    state: 'answered',
    phase: /reproduced/.test(result) ? 'pre-fix' : 'post-fix',
    trigger: { type: 'command', command: ['npm', 'test'], cwd: '.' },
    steps: [],
    expect: [],
    code: { hash: code, changedAt: 100, files: { 'app.js': code } },
    tally: { devices: [], expectedFreshAt: 200 },
    answer: { result, via: 'command', ...answer },
    evidence: { complete: true, reasons: [], missing: [], unexpected: [], ...evidence },
    ...more,
  }
}
const person = (result, code, { answer = {}, ...more } = {}) =>
  attempt(result, code, {
    trigger: { type: 'checkpoint' },
    steps: ['Pay'],
    expect: ['pay'],
    answer: { via: 'device', device: 'pixel', ...answer },
    ...more,
  })
const other = (command, cwd = '.') => ({ trigger: { type: 'command', command: [command], cwd } })
const replayed = (result, code) =>
  attempt(result, code, { trigger: { type: 'replay', script: 's', device: 'd' } })
const wider = (result, code = 'new', more = {}) =>
  attempt(result, code, { wider: true, ...other('all'), ...more })
const runs = (failed, total) => ({ answer: { runs: { failed, total } } })
const [red, green, ok] = [attempt('reproduced', 'old'), attempt('passed', 'new'), wider('passed')]
const seen = person('reproduced', 'old')

test.each([
  ['INCONCLUSIVE', /No attempt/, []],
  ['NO_DEFECT_FOUND', /the cart/, [], 'the cart'],
  ['REPRODUCED', /a1 reproduced/, [red], 'the cart'],
  ['REJECTED', /did not show/, [attempt('not_reproduced', 'old')]],
  ['INCONCLUSIVE', /no usable/, [attempt('not_reproduced', 'old', { evidence: { missing: ['pay'] } })]],
  ['REJECTED', /did not show/, [person('not_reproduced', 'old', { evidence: { events: 3 } })]],
  ['INCONCLUSIVE', /no usable/, [person('not_reproduced', 'old', { evidence: { events: 0 } })]],
  ['FIX_UNVERIFIED', /back to what it was/, [red, green, ok, wider('passed', 'old')]],
  ['FIX_UNVERIFIED', /changed since a2 passed: app.js/, [red, green, wider('passed', 'newer')]],
  [
    'FIX_UNVERIFIED',
    /from this computer/,
    [seen, person('passed', 'new', { tally: { devices: [], expectedFreshAt: 0 } }), ok],
  ],
  ['INCONCLUSIVE', /never reproduced/, [attempt('not_reproduced', 'old'), green, ok]],
  ['INCONCLUSIVE', /No attempt/, [wider('failed', 'old'), ok]],
  ['REPRODUCED', /a4 reproduced/, [red, green, ok, red]],
  [
    'REGRESSION_DETECTED',
    /a4 \(all\) failed/,
    [
      red,
      wider('failed', 'old', { answer: { details: { failureMarks: 'a b' } } }),
      green,
      wider('failed', 'new', { answer: { details: { failureMarks: 'b c' } } }),
    ],
  ],
  ['REPRODUCED', /no fix/, [red, ok, person('autopilot', 'new')]],
  ['STILL_BROKEN', /a2 still/, [red, attempt('failed', 'new')]],
  ['STILL_BROKEN', /a4 still/, [red, green, ok, attempt('failed', 'new')]],
  ['INCONCLUSIVE', /another trigger/, [red, attempt('failed', 'new', other('x'))]],
  ['INCONCLUSIVE', /not under the trigger/, [red, attempt('passed', 'new', other('true')), ok]],
  [
    'INCONCLUSIVE',
    /not under the trigger/,
    [red, attempt('passed', 'new', { trigger: { ...red.trigger, cwd: 'sub' } }), ok],
  ],
  ['INCONCLUSIVE', /gave no result/, [red, green, ok, attempt('inconclusive', 'new')]],
  ['INCONCLUSIVE', /is the same/, [red, attempt('passed', 'old'), wider('passed', 'old')]],
  ['INCONCLUSIVE', /is the same/, [red, attempt('failed', 'new'), green, ok]],
  [
    'REGRESSION_DETECTED',
    /a3 \(all\) failed/,
    [red, green, wider('failed'), wider('passed', 'new', other('lint'))],
  ],
  ['FIX_UNVERIFIED', /No wider/, [red, wider('passed', 'old'), green]],
  ['FIX_UNVERIFIED', /changed since the wider/, [red, wider('passed', 'half'), green]],
  ['FIX_UNVERIFIED', /gave no result/, [red, green, wider('inconclusive')]],
  [
    'FIX_UNVERIFIED',
    /incomplete \(gap/,
    [red, attempt('passed', 'new', { evidence: { complete: false, reasons: ['gap'] } }), ok],
  ],
  [
    'FIX_UNVERIFIED',
    /3 of 10 runs/,
    [attempt('reproduced', 'old', runs(3, 10)), attempt('passed', 'new', runs(0, 8)), ok],
  ],
  ['FIX_UNVERIFIED', /1 of 2 runs/, [attempt('not_reproduced', 'old'), red, green, ok]],
  [
    'FIX_PROVEN',
    /a3 passed/,
    [attempt('reproduced', 'old', runs(3, 10)), attempt('passed', 'new', runs(0, 8)), green, ok],
  ],
  ['FIX_PROVEN', /a2 passed.*The change: app.js.*a3 \(all\) passed/, [red, green, ok]],
  [
    'STILL_BROKEN',
    /a4 still/,
    [red, green, ok, attempt('captured', 'new', { phase: 'capture', ...runs(1, 1) })],
  ],
  ['REPRODUCED', /no fix/, [red, attempt('captured', 'old', { phase: 'capture', ...runs(1, 1) })]],
  ['STILL_BROKEN', /a4 still/, [red, green, ok, attempt('failed', 'new', { state: 'pending' })]],
  ['INCONCLUSIVE', /same as when a2/, [red, attempt('failed', 'new'), attempt('failed', 'other'), green, ok]],
  ['FIX_UNVERIFIED', /1 of 2 runs/, [red, attempt('passed', 'half'), attempt('failed', 'half'), green, ok]],
  [
    'FIX_UNVERIFIED',
    /1 of 2 runs, so 1 passing/,
    [red, attempt('passed', 'old'), attempt('passed', 'half', runs(0, 9)), green, ok],
  ],
  ['INCONCLUSIVE', /does not show how the code differs/, [{ ...red, code: undefined }, green, ok]],
  [
    'FIX_PROVEN',
    /a3 \(tset\) was withdrawn: Mistyped/,
    [red, green, wider('failed', 'new', { ...other('tset'), withdrawn: 'Mistyped' }), ok],
  ],
  [
    'FIX_UNVERIFIED',
    /No wider check has run/,
    [red, green, wider('failed', 'new', { withdrawn: 'Inconvenient' })],
  ],
  [
    'FIX_PROVEN',
    /a4 \(lint\) fails, but was failing before the fix too \(a1\)/,
    [wider('failed', 'old', other('lint')), red, green, wider('failed', 'new', other('lint')), ok],
  ],
  [
    'FIX_UNVERIFIED',
    /no regression.*No wider check has passed/,
    [red, wider('failed', 'old'), green, wider('failed')],
  ],
  [
    'REGRESSION_DETECTED',
    /a5 \(all\) failed/,
    [red, wider('failed', 'old'), wider('passed', 'half'), green, wider('failed')],
  ],
  ['FIX_PROVEN', /a4 passed/, [red, attempt('failed', 'half'), ok, green]],
  ['FIX_PROVEN', /a4 \(all\) passed/, [red, green, wider('failed'), ok]],
  ['FIX_PROVEN', /a2 passed/, [seen, person('passed', 'new', { answer: { device: 'galaxy' } }), ok]],
  ['FIX_PROVEN', /through chat/, [seen, person('passed', 'new', { answer: { via: 'chat' } }), ok]],
  [
    'FIX_PROVEN',
    /automated browser/,
    [
      ...['reproduced', 'passed'].map((result) =>
        person(result, result === 'passed' ? 'new' : 'old', { answer: { device: 'robot', automated: true } }),
      ),
      ok,
    ],
  ],
  ['INCONCLUSIVE', /kind of device/, [seen, person('passed', 'new', { answer: { device: 'iphone' } }), ok]],
  ['INCONCLUSIVE', /kind of device/, [seen, person('passed', 'new', { answer: { device: 'robot' } }), ok]],
  ['INCONCLUSIVE', /steps/, [seen, person('passed', 'new', { steps: ['Look'] }), ok]],
  ['FIX_UNVERIFIED', /emulator/, [seen, replayed('reproduced', 'old'), replayed('passed', 'new'), ok]],
  ['FIX_UNVERIFIED', /no expected probe/, [seen, person('passed', 'new', { expect: [] }), ok]],
  [
    'FIX_UNVERIFIED',
    /no expected probe/,
    [seen, person('passed', 'new', { evidence: { missing: ['pay'] } }), ok],
  ],
  [
    'FIX_UNVERIFIED',
    /hot-updated/,
    [seen, person('passed', 'new', { tally: { devices: [], expectedFreshAt: 50 } }), ok],
  ],
  [
    'FIX_UNVERIFIED',
    /expected absent/,
    [seen, person('passed', 'new'), person('passed', 'new', { evidence: { unexpected: ['twice'] } }), ok],
  ],
])('case %#: %s, because %s', (verdict, reason, attempts, nothingFoundIn = undefined) => {
  const judged = judge({
    devices,
    tracked: [],
    notes: nothingFoundIn ? [{ name: 'nothing-found', data: { text: nothingFoundIn } }] : [],
    attempts: attempts.map((one, i) => ({ ...one, id: `a${i + 1}`, openedSeq: i })),
  })
  expect([judged.verdict, judged.reasons.join(' ')]).toEqual([verdict, expect.stringMatching(reason)])
  expect(judged.next.length === 0).toBe(verdict === 'FIX_PROVEN' || verdict === 'NO_DEFECT_FOUND')
})

test('the next command names the folder, and keeps its flags before the command', () => {
  const inSub = (result, code, more) => attempt(result, code, { ...other('x', 'sub'), ...more })
  const pass = inSub('passed', 'new', { expect: ['pay'], evidence: { missing: ['pay'] } })
  expect(
    judge({ devices, tracked: [], notes: [], attempts: [inSub('reproduced', 'old'), pass] }).next[0],
  ).toBe('Repeat it: (in sub/) tapline observe --phase post-fix --expect <a probe on the fixed path> -- x')
})

test('the interval is Wilson’s', () => {
  expect(failureInterval(3, 10)).toEqual([expect.closeTo(0.1078, 3), expect.closeTo(0.6032, 3)])
  expect(failureInterval(0, 20)).toEqual([expect.closeTo(0, 6), expect.closeTo(0.1611, 3)])
})

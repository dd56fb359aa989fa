import { expect, test } from 'vitest'
import { likelySymptom } from './likely-symptom.ts'
import { ownTriggers, stepAfterAttempt, stepAfterLogPoint, stepInCase } from './next-step.ts'

const attempt = (type, result, more = {}) => ({
  state: 'answered',
  phase: /reproduced/.test(result) ? 'pre-fix' : 'post-fix',
  trigger: { type, command: ['npm', 'test'], cwd: '.' },
  steps: [],
  tally: { devices: [] },
  answer: { result },
  ...more,
})
const person = (result, more = {}) => attempt('checkpoint', result, { deep: {}, loaded: {}, ...more })
const replay = (result, answer = {}) =>
  attempt('replay', result, { again: 'a1', answer: { result, ...answer } })
const wider = attempt('command', 'passed', { wider: true })
const seen = person('reproduced')
const inLightSession = person('reproduced', { deep: undefined })
const inMiniProgram = person('reproduced', { phone: { info: { platform: 'wechat' } } })
const caseOf = (attempts) => ({
  attempts: attempts.map((one, index) => ({ ...one, id: `a${index + 1}` })),
  notes: [],
  devices: {},
})

const ASK_AGAIN = 'tapline checkpoint --again a1 --phase post-fix'
const REPLAY_FIX = 'after the fix, tapline replay a1 --phase post-fix'

test.each([
  ['nothing is reproduced', [person('not_reproduced')], undefined],
  ['a checkpoint is open', [seen, { ...seen, state: 'pending', answer: undefined }], 'tapline await a2'],
  ['a person reproduced it', [seen], expect.stringMatching(/^tapline replay a1 --shows/)],
  ['there is no deep record', [inLightSession], `after the fix, ${ASK_AGAIN}`],
  ['the page was not proxied', [{ ...seen, loaded: undefined }], `after the fix, ${ASK_AGAIN}`],
  ['it is a mini program', [inMiniProgram], `after the fix and a new preview, ${ASK_AGAIN}`],
  ['a replay has the bug', [seen, replay('reproduced')], REPLAY_FIX],
  ['a replay lacks the bug', [seen, replay('not_reproduced')], `after the fix, ${ASK_AGAIN}`],
  ['the fix failed in a replay', [seen, replay('reproduced'), replay('failed')], REPLAY_FIX],
  [
    'a replay passed',
    [seen, replay('reproduced'), replay('passed')],
    `ask the person once more: ${ASK_AGAIN}`,
  ],
  ['the person passed it', [seen, person('passed')], expect.stringMatching(/^tapline observe --wider/)],
  ['the wider check has run', [seen, wider, person('passed')], 'tapline verdict'],
  ['a wider check ran before the bug', [wider, seen, person('passed')], expect.stringContaining('--wider')],
  [
    'a command reproduced it',
    [attempt('command', 'reproduced')],
    'after the fix, tapline observe --phase post-fix -- npm test',
  ],
])('the next step when %s', (_name, attempts, step) => {
  expect(stepInCase(caseOf(attempts))).toEqual(step)
})

function afterLast(attempts, report = {}) {
  const facts = caseOf(attempts)
  const { id, trigger, answer, phase, again } = facts.attempts.at(-1)
  const known = { attempt: id, trigger: trigger.type, phase, replayOf: again, ...answer }
  const empty = { deep: { state: 'sent' }, kinds: {}, timeline: [], preexisting: [], noise: [] }
  return stepAfterAttempt({ ...known, ...empty, ...report }, facts)
}
const screen = (data) => ({ kind: 'screen', name: 'changed', data })
const total = screen({ changed: [['Total €49.00', 'Total €0.00']] })

test('a reproduction leads to what was recorded of it, and to nothing else', () => {
  expect(afterLast([seen], { traced: true, kinds: { storage: 1 }, timeline: [total] })).toBe(
    "tapline calls a1, tapline screen a1, tapline storage --attempt a1; then tapline replay a1 --shows 'Total €0.00' (if that text is the bug)",
  )
  for (const state of ['off', 'withheld'])
    expect(afterLast([inLightSession], { deep: { state } })).toBe(
      `tapline show <seq> for detail; after the fix, ${ASK_AGAIN}`,
    )
  expect(afterLast([inMiniProgram], { inMiniProgram: true })).toBe(
    `tapline calls a1, tapline screen a1; after the fix and a new preview, ${ASK_AGAIN}`,
  )
})

test('--why is suggested until one replay has answered it', () => {
  expect(afterLast([seen, replay('reproduced')])).toContain('--why')
  expect(afterLast([seen, replay('reproduced', { needs: [] }), replay('reproduced')])).toBe(REPLAY_FIX)
})

test('a log point leads to a replay where there can be one', () => {
  const after = (...attempts) => stepAfterLogPoint(caseOf(attempts), 'p')
  expect(after(seen)).toBe('tapline replay a1')
  expect(after(person('captured', { phase: 'capture' }))).toBe('tapline replay a1 --phase capture')
  expect(after(inLightSession)).toBe('tapline checkpoint --again a1 --expect p')
})

test('autopilot names a replay only where there is something to replay', () => {
  expect(ownTriggers(caseOf([seen]))).toContain('replay')
  expect(ownTriggers(caseOf([inLightSession]))).toBe('tapline observe or browse')
  const devices = { d1: { info: { platform: 'wechat' } } }
  expect(ownTriggers({ ...caseOf([inMiniProgram]), devices })).toBe('tapline observe')
})

test.each([
  ["--shows 'Departs NaN'", [screen({ appeared: ['Departs NaN'] }), total]],
  [String.raw`--shows 'It'\''s $(0)'`, [screen({ changed: [['', "It's $(0)"]] })]],
  ['--freezes 900', [total, { kind: 'perf', name: 'stall', ms: 1800, data: {} }]],
  ['--lacks "<the text that should have appeared>"', [{ kind: 'screen', name: 'unchanged', data: {} }]],
  [
    undefined,
    [
      screen({
        changed: [
          ['', '(a spinner)'],
          ['', 'Card [masked 16]'],
          ['', 'a\u001b[2J'],
          ['', 'cut…'],
        ],
      }),
    ],
  ],
])('the likely symptom is %s', (flag, lines) => {
  expect(likelySymptom(lines, false)?.flag).toBe(flag)
})

test('an error needs no symptom', () => {
  expect(likelySymptom([total], true)).toEqual({})
})

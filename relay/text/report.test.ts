import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, expect, test } from 'vitest'
import { closedLine } from '../model/transitions.ts'
import { openAttempt, readReport } from '../store/attempts.ts'
import { createJournal } from '../store/journal.ts'
import { openLogFile } from '../store/log-file.ts'
import { createRecording } from '../store/recordings.ts'
import { renderReport } from './report.ts'

const home = mkdtempSync(join(tmpdir(), 'tapline-report-'))
afterEach(() => rmSync(home, { recursive: true }))

const PHONE = {
  kind: 'device',
  name: 'joined',
  device: 'd1',
  data: { name: 'Pixel 7', os: 'Android 14', browser: 'Chrome 156', info: { platform: 'h5' } },
}
const onPhone = (kind, name, data) => ({ kind, name, data, device: 'd1', stream: 's' })
const log = (...args) => onPhone('console', 'log', { args })
const error = (message) => onPhone('error', 'uncaught', { name: 'Error', message })
const tap = (selector) => onPhone('touch', 'click', { selector })
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i))

function report(
  lines,
  { before = [PHONE], expect = [], note = undefined, reasons = [], result = 'reproduced', spec = {} } = {},
) {
  const recording = createRecording({ id: 'r', name: 'r', type: 'debug' }, home)
  const file = openLogFile(recording)
  const journal = createJournal(file)
  journal.append(before)
  const attempt = openAttempt(journal, {
    trigger: { type: 'checkpoint' },
    phase: 'pre-fix',
    title: 'Pay',
    steps: [],
    expect,
    expectAbsent: [],
    ...spec,
  })
  const answered = { kind: 'attempt', name: 'answered', data: { result, via: 'chat', note } }
  journal.append([...lines, answered].map((line) => ({ ...line, attempt: 'a1' })))
  journal.append([closedLine(attempt, reasons), { ...error('late'), attempt: 'a1' }])
  file.close()
  return readReport(attempt, journal.state, recording.logFile)
}

test('however noisy the page, the text stays under 4 kB and keeps what matters', () => {
  const noise = (from) =>
    times(6000, (i) => (i % 3 ? log('订单'.repeat(200), from + i) : onPhone('probe', 'tick', from + i)))
  const failed = onPhone('network', 'fetch', { id: 1, method: 'POST', url: '/pay', status: 500, ms: 3 })
  const lines = [
    ...noise(0),
    tap('#pay'),
    onPhone('probe', 'pay', null),
    failed,
    error('boom'),
    ...noise(6000),
    log('the end'),
  ]
  const result = report(lines, { expect: ['pay'], note: '坏'.repeat(2000) })
  const text = renderReport(result)
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4000)
  for (const kept of ['click #pay', 'probe    pay', 'POST /pay 500', 'Error: boom', 'log the end'])
    expect(text).toContain(kept)
  expect(text).toMatch(/Left out: \d+ probe, \d+ console\. See tapline logs --attempt a1/)
  expect(result.timeline.length + result.omitted).toBe(lines.length)
  expect(text).not.toContain('late')
  expect(renderReport(result, 'BOOM').match(/^#/gm)).toHaveLength(1)
})

test('a request whose body fails after it was recorded is one failed row', () => {
  const request = { id: 1, method: 'GET', url: '/film', status: 200 }
  const lines = [request, { ...request, error: 'cut' }].map((data) => onPhone('network', 'fetch', data))
  expect(renderReport(report(lines)).match(/GET \/film.*/g)).toEqual(['GET /film 200 failed: cut'])
})

test('true repeats and old errors are folded, and lines that differ are not', () => {
  const lines = [
    log('x', { via: 'touchend' }),
    log('x', { via: 'click' }),
    ...times(3, () => log('same')),
    error('old'),
    log('y'),
    error('old'),
  ]
  const rows = renderReport(report(lines, { before: [PHONE, error('old')] })).match(
    /(?<=^#\d+ \S+ \w+ +)\S.*/gm,
  )
  expect(rows).toEqual([
    'log x {via:"touchend"}',
    'log x {via:"click"}',
    'log same ×3',
    'Error: old ×2 (also before this attempt)',
    'log y',
  ])
})

test.each([
  [/No phone was connected/, [], { before: [] }],
  [/no probe ran in its page/, [], { before: [{ kind: 'device', name: 'paired', data: null }] }],
  [/No phone showed the card/, [], {}],
  [
    /page is stale/,
    [
      tap('#pay'),
      { kind: 'attempt', name: 'code', data: { hash: 'h', files: {}, changedAt: Date.now() + 60_000 } },
    ],
    {},
  ],
  [/may have fired/, [tap('#pay')], { reasons: ['not_flushed'] }],
  [/missing code did not run/, [tap('#pay')], {}],
])('a missing probe explains itself: %s', (explanation, lines, options) => {
  expect(renderReport(report(lines, { expect: ['pay'], ...options }))).toMatch(explanation)
})

test.each([
  [/No proof yet: .*\nNext: .* --again a1 --phase post-fix --reload$/s, Date.now() + 600_000],
  [/Next: tapline observe --wider/, 1],
])('a pass says at once whether its page is older than the edit: %s', (text, changedAt) => {
  const lines = [
    onPhone('probe', 'pay', null),
    { kind: 'attempt', name: 'code', data: { hash: 'h', files: {}, changedAt } },
  ]
  expect(renderReport(report(lines, { expect: ['pay'], result: 'passed' }))).toMatch(text)
})

test('the summary leaves out a dev server’s chatter, and what Tapline’s own reload cut off', () => {
  const onOldPage = (line) => ({ ...line, stream: 'old' })
  const cutOff = (url) => onPhone('network', 'fetch', { method: 'GET', url, error: 'Failed to fetch' })
  const frame = (url, body) => onPhone('network', 'websocket', { event: 'message', url, body })
  const lines = [
    ...[
      cutOff('/before'),
      error('Failed to fetch'),
      error('real'),
      onPhone('lifecycle', 'pagehide', null),
    ].map(onOldPage),
    onPhone('navigation', 'load', { url: '/' }),
    log('[HMR] Waiting for update signal from WDS...'),
    onPhone('console', 'warn', { args: ['[HMR] Cannot apply update'] }),
    onPhone('network', 'websocket', { event: 'open', url: 'ws://a/ws' }),
    frame('ws://a/ws', '{"type":"hash","data":"1"}'),
    frame('ws://b/ws', '{"type":"ok"}'),
    onPhone('error', 'resource', { message: 'Could not load http://a/logo.png', url: 'http://a/logo.png' }),
    onPhone('network', 'resource', { method: 'GET', url: '/logo.png', status: 404 }),
    cutOff('/after'),
  ]
  const rows = renderReport(report(lines, { spec: { reload: true } })).match(/(?<=^#\d+ \S+ ).*/gm)
  expect(rows.filter((row) => !row.startsWith('lifecycle'))).toEqual([
    'error    Error: real',
    'navigation load /',
    'console  warn [HMR] Cannot apply update',
    'network  websocket message ws://b/ws "{\\"type\\":\\"ok\\"}"',
    'network  GET /logo.png 404',
    'network  GET /after failed: Failed to fetch',
  ])
})

test('“did not run” is not said of a page whose worker was not recorded', () => {
  const worker = onPhone('blind', 'worker', { subject: 'blob:1', why: 'made in the page' })
  const found = report([tap('#pay')], { before: [PHONE, worker], expect: ['summed'] })
  expect(found.evidence.blind).toEqual(['worker blob:1 (made in the page)'])
  expect(renderReport(found)).toContain('Not recorded: worker blob:1 (made in the page).')
  expect(found.explanation).toBe(
    'No missing probe fired in the page. It may have fired unseen in the worker.',
  )
})

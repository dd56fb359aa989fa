import fc from 'fast-check'
import { expect, test } from 'vitest'
import { checkLine } from '../parse-line.ts'
import { emptyState, foldLine } from '../state.ts'
import { writtenBetween } from '../versions.ts'
import { judge } from './verdict.ts'

const APP_FILES = ['src/cart.js', 'src/pay.js']
const OTHER_FILES = ['test/cart.test.js', 'README.md', 'evidence.json', 'db.json']
const EVIDENCE = { complete: true, reasons: [], events: 1, lost: 0, missing: [], unexpected: [] }
const RESULTS = {
  'pre-fix': ['reproduced', 'not_reproduced'],
  'post-fix': ['failed', 'passed'],
  capture: ['captured', 'captured'],
}

const edit = (files) => fc.record({ file: fc.constantFrom(...files), version: fc.nat(2) })
const run = fc.record({
  phase: fc.constantFrom('pre-fix', 'post-fix', 'post-fix', 'capture'),
  fails: fc.boolean(),
  command: fc.constantFrom('test', 'test', 'test', 'other'),
})
const noise = fc.array(fc.oneof(edit(APP_FILES), edit(OTHER_FILES), run), { maxLength: 3 })

/** An honest case, with anything at all between its steps. */
const steps = fc
  .tuple(noise, noise, edit([...APP_FILES, ...APP_FILES, ...OTHER_FILES]), noise, noise, noise)
  .map(([first, second, fix, third, fourth, last]) => [
    ...first,
    { phase: 'pre-fix', fails: true, command: 'test' },
    ...second,
    fix,
    ...third,
    { phase: 'post-fix', fails: false, command: 'test' },
    ...fourth,
    { phase: 'post-fix', fails: false, command: 'all', wider: true },
    ...last,
  ])

function play(history) {
  const state = emptyState()
  const files = {}
  const runs = []
  const appCode = () => APP_FILES.map((file) => files[file] ?? 0).join()
  function codeState() {
    const edited = Object.entries(files).filter(([, version]) => version)
    const changes = edited.map(([file, version]) => [
      file,
      { hash: `v${version}`, savedAt: 0, isNew: file === 'evidence.json' },
    ])
    return {
      hash: JSON.stringify(edited),
      changedAt: 0,
      files: {},
      baseline: 'b',
      changes: Object.fromEntries(changes),
    }
  }
  for (const { file, version, phase, fails, command, wider } of history) {
    if (file) {
      files[file] = version
      continue
    }
    const attempt = `a${runs.push({ code: appCode(), phase, fails, command })}`
    const code = codeState()
    // Every run places an order.
    files['db.json'] = 10 + runs.length
    const lines = {
      opened: {
        trigger: { type: 'command', command: [command], cwd: '.' },
        phase,
        wider,
        title: '',
        steps: [],
        expect: [],
        expectAbsent: [],
      },
      code: { ...code, written: writtenBetween(code, codeState()) },
      answered: {
        result: RESULTS[phase][fails ? 0 : 1],
        via: 'command',
        runs: { total: 1, failed: Number(fails) },
      },
      closed: { evidence: EVIDENCE },
    }
    for (const [name, data] of Object.entries(lines))
      foldLine(state, checkLine({ seq: state.seq + 1, ts: '', at: 0, kind: 'attempt', name, attempt, data }))
  }
  return { verdict: judge({ ...state, codeNow: codeState() }), runs, finalCode: appCode() }
}

test('FIX_PROVEN means that the final code passed, and differs from code that failed', () => {
  let proven = 0
  const property = fc.property(steps, (history) => {
    const { verdict, runs, finalCode } = play(history)
    if (verdict.verdict !== 'FIX_PROVEN') return
    proven++
    const [before, after] = [verdict.before, verdict.after].map((id) => runs[id.slice(1) - 1])
    expect(before).toMatchObject({ fails: true, command: after.command })
    expect(after).toMatchObject({ fails: false, code: finalCode })
    const failures = runs.filter(
      ({ fails, command }) => fails && (command === 'test' || command === after.command),
    )
    expect(failures.map(({ code }) => code)).not.toContain(finalCode)
    expect(APP_FILES).toEqual(expect.arrayContaining(verdict.change))
  })
  fc.assert(property, { seed: 14, numRuns: 3000 })
  expect(proven).toBeGreaterThan(100)
})

import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { EVIDENCE_KINDS } from '../../probes/core/wire.ts'
import { renderDetail } from '../text/detail.ts'
import { digest } from '../text/digest.ts'
import { summariseLine } from '../text/event.ts'
import { rowOf } from '../text/row.ts'
import { compareOutlines, outlineOf } from './diff.ts'
import { kindNamed } from './line.ts'
import { parseLine } from './parse-line.ts'
import { listDevices } from './presence.ts'
import { emptyState, foldLine } from './state.ts'
import { reportOn } from './verdict/report.ts'
import { judge } from './verdict/verdict.ts'

const RECORDINGS = ['shop', 'refund-62852c78', 'chat-refund-1d630127108f'].map((name) =>
  readFileSync(`e2e/promises/fixtures/format-1/recordings/${name}/events.ndjson`, 'utf8').trim().split('\n'),
)
const read = (fields) => parseLine(JSON.stringify({ seq: 1, ts: '', at: 0, ...fields }))

test('every line that the first release wrote fits its kind as it is', () => {
  expect(RECORDINGS.flat().filter((text) => parseLine(text).toJSON)).toEqual([])
})

test.each([
  ['unknown', { kind: 'battery', name: 'read', data: { key: 'a' } }],
  ['unknown', { kind: 'attempt', name: 'postponed', data: null }],
  ['unknown', { kind: 'constructor', name: 'x', data: null }],
  ['damaged', { kind: 'attempt', name: 'opened', attempt: 'a1', data: null }],
  ['damaged', { kind: 'attempt', name: 'closed', attempt: 'a1', data: { evidence: { complete: true } } }],
  ['damaged', { kind: 'probe', data: 1 }],
  ['network', { kind: 'network', name: 'fetch', data: { url: '/pay', method: 7 }, loc: 'here' }],
])('a line reads as %s, and is printed as it was stored: %j', (kind, fields) => {
  const line = read(fields)
  expect(line.kind).toBe(kind)
  expect(JSON.parse(JSON.stringify(line))).toEqual({ seq: 1, ts: '', at: 0, ...fields })
  expect(rowOf(line).kind).toBe(fields.kind)
})

test('a field of the wrong type reads as absent, and the text still shows it', () => {
  const line = read({ kind: 'input', name: 'beforeinput', data: { selector: '#pin', length: '[masked]' } })
  expect(line.data).toEqual({ selector: '#pin' })
  expect(summariseLine(line)).toBe('beforeinput #pin {length:"[masked]"}')
})

test('every kind that a probe can send counts as evidence', () => {
  expect(EVIDENCE_KINDS.filter((kind) => !kindNamed(kind)?.isEvidence)).toEqual([])
})

test('an interrupted attempt says why', () => {
  const data = { result: 'inconclusive', via: 'command', note: 'It was interrupted.' }
  const line = read({ kind: 'attempt', name: 'answered', attempt: 'a1', data })
  expect(summariseLine(line)).toBe('a1 answered inconclusive "It was interrupted."')
})

test('an abandoned attempt says why', () => {
  const line = read({ kind: 'attempt', name: 'cancelled', attempt: 'a1', data: { reason: 'It was ended.' } })
  expect(summariseLine(line)).toBe('a1 cancelled It was ended.')
})

function pathsIn(value, path = []) {
  if (typeof value !== 'object' || value === null) return []
  return Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
}

test('no damage to one field stops a recording from being read', () => {
  const junk = fc.constantFrom(null, undefined, 7, 'x', true, [], [null], {}, { toString: 1 })
  const property = fc.property(
    fc.constantFrom(...RECORDINGS),
    fc.nat(),
    fc.nat(),
    junk,
    (texts, row, field, value) => {
      const damaged = JSON.parse(texts[row % texts.length])
      const paths = pathsIn(damaged)
      const path = paths[field % paths.length]
      path.slice(0, -1).reduce((parent, key) => parent[key], damaged)[path.at(-1)] = value
      const lines = texts
        .with(row % texts.length, JSON.stringify(damaged))
        .flatMap((text) => parseLine(text) ?? [])

      const state = emptyState()
      for (const line of lines) foldLine(state, line)
      for (const line of lines) expect(renderDetail(line)).toContain(`#${line.seq}`)
      for (const attempt of state.attempts) expect(reportOn(attempt, state, lines).attempt).toBe(attempt.id)
      expect(judge(state).reasons).not.toEqual([])
      expect(listDevices(state, [], 0)).toHaveLength(Object.keys(state.devices).length)
      expect(digest(lines, { bytes: 500, expected: [], preexisting: [] }).rows).not.toEqual([])
      const outlines = lines.map(outlineOf)
      expect(compareOutlines(outlines, outlines).changes).toEqual([])
    },
  )
  fc.assert(property, { seed: 13, numRuns: 400 })
})

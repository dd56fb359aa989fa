import fs, { appendFileSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { createJournal } from './journal.ts'
import { acquireLock, lockHolder } from './lock.ts'
import { openLogFile } from './log-file.ts'
import { readLine, readLines, readLinesBackwards } from './reader.ts'
import { createRecording, findRecording, lockFile, type Recording } from './recordings.ts'
import { loadState } from './snapshot.ts'

let recording: Recording
beforeEach(() => {
  vi.stubEnv('TAPLINE_HOME', mkdtempSync(join(tmpdir(), 'tapline 状态 ')))
  recording = createRecording({ id: 'one', name: 'one', type: 'debug' })
})
afterEach(() => {
  vi.restoreAllMocks()
  syncBuiltinESMExports()
  rmSync(recording.home, { recursive: true })
})

const probe = (data) => ({ kind: 'probe', name: 'p', data })
const stored = () => [...readLines(recording.logFile)].map(({ seq, data }) => [seq, data])
function write(work) {
  const file = openLogFile(recording)
  try {
    return work(createJournal(file))
  } finally {
    file.close()
  }
}

test('a torn last line is skipped and counted, and the next line stands alone', () => {
  write((journal) => journal.append([probe('a')]))
  appendFileSync(recording.logFile, '{"seq":2,"ts":"20')
  expect(stored()).toEqual([[1, 'a']])
  write((journal) => journal.append([probe('b')]))
  expect(stored()).toEqual([
    [1, 'a'],
    [2, 'b'],
  ])
  expect(loadState(recording)).toMatchObject({ seq: 2, torn: 1 })
})

test('a write that fails half-way is refused, and leaves nothing', () => {
  write((journal) => {
    const heard = vi.fn()
    journal.subscribe(heard)
    const { writeSync } = fs
    vi.spyOn(fs, 'writeSync')
      .mockImplementationOnce((fd, bytes) => writeSync(fd, bytes, 0, bytes.length - 5))
      .mockImplementationOnce(() => {
        throw Object.assign(new Error('no space'), { code: 'ENOSPC' })
      })
    syncBuiltinESMExports()
    expect(() => journal.append([probe('a'), probe('b')])).toThrow(/could not be written \(ENOSPC\)/)
    expect(heard).not.toHaveBeenCalled()
    journal.append([probe('c')])
  })
  expect(stored()).toEqual([[1, 'c']])
})

test('a recording that is deleted under its writer is put back whole', () => {
  write((journal) => {
    journal.append([probe('a')])
    rmSync(recording.folder, { recursive: true })
    journal.append([probe('b')])
  })
  expect(stored()).toEqual([
    [1, 'a'],
    [2, 'b'],
  ])
  expect(findRecording('one').meta).toEqual(recording.meta)
})

test('an index that is damaged, or belongs to other lines, changes nothing', () => {
  write((journal) => journal.append([probe('a'), probe('b')]))
  const [index, state] = [join(recording.folder, 'index'), loadState(recording)]
  const saved = readFileSync(index, 'utf8')
  for (const damaged of ['', saved.slice(0, -9), saved.replace('"seq":2', '"seq":7')]) {
    writeFileSync(index, damaged)
    expect(loadState(recording)).toEqual(state)
  }
  writeFileSync(index, saved)
  writeFileSync(recording.logFile, `${readFileSync(recording.logFile, 'utf8').split('\n')[0]}\n`)
  expect(loadState(recording).seq).toBe(1)
})

test('time does not run backwards when the clock does', () => {
  const [first] = write((journal) => journal.append([probe('a')]))
  vi.spyOn(Date, 'now').mockReturnValue(first.at - 3_600_000)
  expect(write((journal) => journal.append([probe('b')]))[0].at).toBe(first.at)
})

test('a newer format is refused by name', () => {
  writeFileSync(join(recording.folder, 'meta.json'), '{"format":2}')
  expect(() => findRecording('one')).toThrow(/has format 2.*up to format 1/)
})

test('seeking agrees with reading, whatever the lines’ sizes and tears', () => {
  const row = fc.record({
    size: fc.oneof(fc.nat(200), fc.constantFrom(5000, 20_000, 300_000)),
    isTorn: fc.boolean(),
  })
  const property = fc.property(fc.array(row, { maxLength: 25 }), fc.nat(26), (rows, seq) => {
    const whole = rows.flatMap(({ isTorn }, i) => (isTorn ? [] : i + 1))
    const text = rows.map(({ size, isTorn }, i) =>
      JSON.stringify({ seq: i + 1, kind: 'k', data: '单'.repeat(size) }).slice(0, isTorn ? -3 : undefined),
    )
    writeFileSync(recording.logFile, `${text.map((line) => `${line}\n`).join('')}{"seq":99`)
    const seqs = (lines) => [...lines].map((line) => line.seq)
    expect(seqs(readLines(recording.logFile, seq))).toEqual(whole.filter((n) => n > seq))
    expect(seqs(readLinesBackwards(recording.logFile, seq)).reverse()).toEqual(whole.filter((n) => n <= seq))
    expect(seqs(readLinesBackwards(recording.logFile)).reverse()).toEqual(whole)
    expect(readLine(recording.logFile, seq)?.seq).toBe(whole.find((n) => n === seq))
  })
  fc.assert(property, { seed: 1, numRuns: 30 })
})

test('a lock is kept while it beats, and taken over when it stops, whatever its pid says', async () => {
  const file = lockFile(recording)
  const lock = await acquireLock(file, { role: 'relay', waitMs: 0 })
  // As after a laptop's sleep.
  utimesSync(file, 0, 0)
  await expect(acquireLock(file, { role: 'command', waitMs: 1200 })).rejects.toThrow(/Another Tapline relay/)
  const left = readFileSync(file)
  lock.release()
  writeFileSync(file, left)
  const next = await acquireLock(file, { role: 'command', waitMs: 20_000 })
  expect(lockHolder(file)).toBe('command')
  next.release()
})

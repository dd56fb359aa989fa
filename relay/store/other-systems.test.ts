// Linux is made to refuse what Windows refuses, and to answer as a disk that ignores letter case does.
import fs, { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { exportText } from './export.ts'
import { writeAtomically } from './files.ts'
import { createJournal } from './journal.ts'
import { tryLock } from './lock.ts'
import { openLogFile } from './log-file.ts'
import { checkRecordingId, createRecording, findRecording } from './recordings.ts'
import { deleteRun, RELAY_LOG, runFolder, saveRun } from './run-file.ts'

let home: string
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'tapline-systems-'))
  vi.stubEnv('TAPLINE_HOME', home)
})
afterEach(() => {
  vi.restoreAllMocks()
  syncBuiltinESMExports()
  rmSync(home, { recursive: true })
})

function refuse(call, when) {
  vi.spyOn(process, 'platform', 'get').mockReturnValue('win32')
  const real = fs[call]
  vi.spyOn(fs, call).mockImplementation((...args) => {
    if (when(...args)) throw Object.assign(new Error('EPERM'), { code: 'EPERM' })
    return real(...args)
  })
  syncBuiltinESMExports()
}
const times = (count) => () => count-- > 0
const create = (more) => createRecording({ id: 'one', name: 'one', type: 'debug', ...more })
function append(file, data) {
  createJournal(file).append([{ kind: 'probe', name: 'p', data }])
}

test('a file that is open elsewhere for a moment is still replaced, and a lasting refusal is reported', () => {
  const file = join(home, 'run.json')
  let isBusy = times(3)
  refuse('renameSync', () => isBusy())
  writeAtomically(file, 'new')
  isBusy = () => true
  expect(() => writeAtomically(file, 'newer')).toThrow('EPERM')
  expect(readFileSync(file, 'utf8')).toBe('new')
})

test('a lock whose deletion is still pending is taken once it is gone', () => {
  refuse('writeFileSync', times(2))
  const lock = tryLock(join(home, 'lock'), { role: 'command' })
  expect(lock).toBeDefined()
  lock.release()
})

test('a deleted log is put back without truncating a handle that appends', () => {
  const recording = create()
  const opens = vi.spyOn(fs, 'openSync')
  const flagsOf = (fd) => opens.mock.calls[opens.mock.results.findLastIndex(({ value }) => value === fd)][1]
  refuse('ftruncateSync', (fd) => flagsOf(fd) === 'a+')
  const file = openLogFile(recording)
  append(file, 1)
  rmSync(recording.logFile)
  append(file, 2)
  file.close()
  expect(readFileSync(recording.logFile, 'utf8').match(/"data":\d/g)).toEqual(['"data":1', '"data":2'])
})

test('the secrets are destroyed while the relay’s own log is held open', () => {
  const recording = create()
  const folder = runFolder(recording)
  saveRun(recording, {})
  writeFileSync(join(folder, RELAY_LOG), '')
  refuse('rmSync', (path) => path === folder || path.endsWith(RELAY_LOG))
  deleteRun(recording)
  expect(fs.readdirSync(folder)).toEqual([RELAY_LOG])
})

test('no session takes a name that Windows reserves', () => {
  for (const id of ['nul', 'CON', 'aux.1', 'com3', 'bug.', '..'])
    expect(() => checkRecordingId(id), id).toThrow('not a session name')
  for (const id of ['console', 'null', 'con-1', 'v1.2']) expect(checkRecordingId(id)).toBe(id)
})

test('a session that is found in another letter case keeps its own name', () => {
  const other = join(create().folder, '..', 'ONE')
  if (!existsSync(other)) symlinkSync('one', other)
  expect(findRecording('ONE').id).toBe('one')
})

test('an export hides a Windows folder however a tool spells it', () => {
  const recording = create({ root: 'C:\\Work\\shop' })
  const file = openLogFile(recording)
  append(file, ['c:\\Work\\shop\\a.js', 'file:///c:/work/shop/a.js'])
  file.close()
  expect([...exportText(recording)].join('')).toContain('["<project>\\\\a.js","file:///<project>/a.js"]')
})

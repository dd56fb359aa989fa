import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createJournal } from '../store/journal.ts'
import { openLogFile } from '../store/log-file.ts'
import { readLines } from '../store/reader.ts'
import { createRecording } from '../store/recordings.ts'
import { createRequestLog } from './request-log.ts'

test.each(['before', 'after'])(
  'a first page is its phone’s when the page reports %s its first event',
  async (order) => {
    const home = mkdtempSync(join(tmpdir(), 'tapline-requests-'))
    const recording = createRecording({ id: 'r', name: 'r', type: 'debug' }, home)
    const file = openLogFile(recording)
    onTestFinished(() => {
      file.close()
      rmSync(home, { recursive: true })
    })
    const journal = createJournal(file)
    const log = createRequestLog({ recording, journal, masker: { text: (text) => text } })
    const from = { headers: { 'user-agent': 'Phone' } }
    log.note(from, { id: '1', type: 'document', startedAt: Date.now(), method: 'GET', path: '/', ms: 1 })
    journal.append([
      {
        kind: 'device',
        name: 'joined',
        device: 'd1',
        data: { name: 'Phone', os: 'Android', browser: 'Chrome', info: { platform: 'h5' } },
      },
    ])

    if (order === 'before') log.identify(from, 's')
    journal.append([{ kind: 'probe', name: 'first', device: 'd1', stream: 's', data: null }])
    if (order === 'after') log.identify(from, 's')
    await new Promise(setImmediate)

    expect([...readLines(recording.logFile)].at(-1)).toMatchObject({ name: 'document', device: 'd1' })
  },
)

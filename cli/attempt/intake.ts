import type { Masker } from '../../probes/core/mask.ts'
import type { Json, Settings } from '../../probes/core/wire.ts'
import type { Target } from '../../relay/config.ts'
import { createTraceReader } from '../../relay/ingest/call-trace.ts'
import { createDeepReceiver, type ReceiveDeep } from '../../relay/ingest/deep.ts'
import { createSyncReceiver, type ReceiveSync } from '../../relay/ingest/sync.ts'
import { createTimekeeper } from '../../relay/ingest/timekeeper.ts'
import { openSentCopies, type SentCopies } from '../../relay/instrument/sent-copies.ts'
import { type Limits, readLimits, settingsOf } from '../../relay/limits.ts'
import { emptyState } from '../../relay/model/state.ts'
import { createLocator } from '../../relay/sources/locator.ts'
import { capacityOf } from '../../relay/store/capacity.ts'
import type { Journal } from '../../relay/store/journal.ts'
import { maskingOf } from '../../relay/store/masking.ts'
import { createMemoryJournal } from '../../relay/store/memory.ts'
import type { Recording } from '../../relay/store/recordings.ts'
import { readRun } from '../../relay/store/run-file.ts'

/** Turns the reports of this process's commands and pages into lines. It stores nothing, so subscribe to its journal. */
export interface Intake {
  journal: Journal
  receiveSync: ReceiveSync
  receiveDeep: ReceiveDeep
  /** The large part of a line of the deep record. */
  bodyOf(line: { body?: string | undefined }): Json | undefined
  /** The scripts that were instrumented for this process's browser, whose columns therefore differ from the originals'. */
  copies: SentCopies
  limits: Limits
  settings: Settings
  salt: string
  masker: Masker
}

export function createIntake(
  session: Recording,
  target: () => Target | undefined,
  bytesLeft: () => number = () => Infinity,
): Intake {
  const runFile = readRun(session)
  const limits = readLimits()
  const masking = maskingOf(session)
  const { salt, masker } = masking
  const settings = settingsOf(limits, masking)
  const journal = createMemoryJournal(
    emptyState(),
    capacityOf(session.meta, limits.recordingBytes, bytesLeft),
  )
  const copies = openSentCopies()
  const bodies = new Map<string | undefined, Json>()
  const timekeeper = createTimekeeper(journal.now)
  const { locate } = createLocator({
    shiftsOf: (url, since) => copies.sentFrom(url, since)?.shifts,
    tracedScript: copies.table,
    root: session.meta.root ?? process.cwd(),
    target,
    publicOrigins: () => [target()?.origin ?? []].flat(),
    mapFolders: () => runFile?.config.app.maps ?? [],
    ownPorts: () => (runFile?.listening ? [runFile.listening.port, runFile.listening.devicePort] : []),
  })
  const shared = { journal, locate, timekeeper }
  const receiveSync = createSyncReceiver({ ...shared, hasFile: () => false, lookBack: () => undefined })
  const receiveDeep = createDeepReceiver({
    ...shared,
    limits,
    settings,
    masker,
    isFull: () => bytesLeft() <= 0,
    readTrace: createTraceReader({ recording: session, masker, tracedScript: copies.table }),
    saveBody(body) {
      const name = String(bodies.size + 1)
      bodies.set(name, body)
      return name
    },
  })
  return {
    journal,
    copies,
    limits,
    settings,
    salt,
    masker,
    bodyOf: ({ body }) => bodies.get(body),
    receiveSync: (message) => receiveSync(message, { isProcess: true }),
    receiveDeep: (message) => receiveDeep(message, { isProcess: true }),
  }
}

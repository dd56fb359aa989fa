import { randomUUID } from 'node:crypto'
import type { RelayConfig } from '../config.ts'
import { createTraceReader } from '../ingest/call-trace.ts'
import { createDeepReceiver, type ReceiveDeep } from '../ingest/deep.ts'
import { createSyncReceiver } from '../ingest/sync.ts'
import { createTimekeeper } from '../ingest/timekeeper.ts'
import { openCheckpoint } from '../model/attempt.ts'
import type { TracedScript } from '../model/base/traced-script.ts'
import type { Locator } from '../sources/locator.ts'
import { lookBack } from '../store/attempts.ts'
import type { RunFile, Secrets } from '../store/run-file.ts'
import type { Writer } from '../store/writer.ts'
import type { TunnelStatus } from '../tunnel/status.ts'
import { createHub, type Hub } from './hub.ts'
import { createImages, type Images } from './images.ts'

/** The parts of a running relay that its listeners work with. */
export interface Services extends Omit<Writer, 'copyLines' | 'refresh' | 'close'> {
  secrets: Secrets
  /** `config.app` can change while running. */
  config: RelayConfig
  hub: Hub
  images: Images
  locate: Locator['locate']
  /** Looks up a traced script by its key. The result says what the numbers in a page's trace stand for. */
  tracedScript(key: string): TracedScript | undefined
  receiveDeep: ReceiveDeep
  /** Distinguishes this relay from any other program that later holds its ports. */
  instance: string
  tunnel(): TunnelStatus
  /** Resets the idle timer. Call it when a device or a command contacts the relay. */
  noteActivity(): void
  /** Whether the relay has been unused for so long that it should stop, or at least close its public address. */
  isIdle(): boolean
}

export function createServices(
  writer: Writer,
  { secrets, config }: RunFile,
  { locate, tracedScript, tunnel }: Pick<Services, 'locate' | 'tracedScript' | 'tunnel'>,
): Services {
  const { recording, journal, limits, settings } = writer
  const images = createImages(writer)
  const timekeeper = createTimekeeper(journal.now)
  const receiveSync = createSyncReceiver({
    journal,
    locate,
    timekeeper,
    hasFile: images.has,
    lookBack: (since) => lookBack(recording.logFile, journal.state, since, { expect: [], expectAbsent: [] }),
  })
  const readTrace = createTraceReader({ ...writer, tracedScript, locate })
  let activeAt = journal.now()
  return {
    ...writer,
    secrets,
    config,
    hub: createHub({ journal, receiveSync, settings }),
    images,
    locate,
    tracedScript,
    receiveDeep: createDeepReceiver({ ...writer, locate, timekeeper, readTrace }),
    instance: randomUUID(),
    tunnel,
    noteActivity() {
      activeAt = journal.now()
    },
    isIdle() {
      const seconds = openCheckpoint(journal.state) ? limits.idleCheckpointSeconds : limits.idleSeconds
      return journal.now() - activeAt > seconds * 1000
    },
  }
}

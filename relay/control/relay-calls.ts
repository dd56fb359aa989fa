import { setTimeout as sleep } from 'node:timers/promises'
import * as z from 'zod'
import type { AppConfig } from '../config.ts'
import { TaplineError } from '../errors.ts'
import { lockHolder } from '../store/lock.ts'
import { lockFile, type Recording } from '../store/recordings.ts'
import { deleteRun } from '../store/run-file.ts'
import { requireLive, writerCall } from './call.ts'
import { askRelay } from './client.ts'
import { unwrap } from './outcome.ts'
import type { RelayStatus } from './relay-status.ts'

/** The calls with which Tapline's own commands query and control a running relay. */

const EXIT_WAIT_MS = 15_000

export const relayStatus = writerCall({
  name: 'relay-status',
  input: z.object({}),
  write: (_input, context) => requireLive(context).status(),
})

export type Pairing = Pick<RelayStatus, 'pairUrl' | 'tunnel' | 'devices' | 'target' | 'full'>

/** The part of the status that the viewer shows. */
export const pairing = writerCall({
  name: 'pairing',
  input: z.object({}),
  write(_input, context): Pairing {
    const { pairUrl, tunnel, devices, target, full } = requireLive(context).status()
    return { pairUrl, tunnel, devices, target, full }
  },
})

export const configure = writerCall({
  name: 'configure',
  input: z.custom<AppConfig>((app) => Array.isArray((app as AppConfig | undefined)?.map)),
  write: (app, context) => requireLive(context).configure(app),
})

export const shutdown = writerCall({
  name: 'shutdown',
  input: z.object({ ending: z.enum(['stopped', 'restarting']) }),
  write: ({ ending }, context) => requireLive(context).stop(ending),
})

export async function liveStatus(recording: Recording): Promise<RelayStatus | undefined> {
  const outcome = await askRelay(recording, relayStatus.name, {})
  return outcome && (unwrap(outcome) as RelayStatus)
}

/**
 * Asks the relay to stop, and waits until it has. Never sends a signal, since the pid in a stale run file may belong to
 * another process. A relay that cannot be reached stops by itself once its run file is deleted.
 */
export async function endRelay(recording: Recording, ending: 'stopped' | 'restarting'): Promise<boolean> {
  const isAlive = (): boolean => lockHolder(lockFile(recording)) === 'relay'
  const wasAsked = !!(await askRelay(recording, shutdown.name, { ending }).catch(() => undefined))
  const wasRunning = wasAsked || isAlive()
  if (!wasAsked && (wasRunning || ending === 'stopped')) deleteRun(recording)
  for (const startedAt = performance.now(); isAlive(); await sleep(10)) {
    if (performance.now() - startedAt > EXIT_WAIT_MS) {
      throw new TaplineError('stop_failed', 'The relay did not stop in time.', 'Run `tapline stop` again.')
    }
  }
  return wasRunning
}

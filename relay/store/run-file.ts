import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { RelayConfig } from '../config.ts'
import { makePrivateFolder, readJson, retryIfBusy, writeAtomically } from './files.ts'
import type { Recording } from './recordings.ts'

export interface Secrets {
  control: string
  pairing: string
  report: string
}

/** A relay's secrets, settings and ports. They are not history, so they stay out of the recording. */
export interface RunFile {
  secrets: Secrets
  config: RelayConfig
  /** The secrets were replaced, and the resulting change of address has not been announced yet. */
  rotated?: boolean
  /** Set by the relay once it listens. A new relay tries the same ports first. */
  listening?: { pid: number; instance: string; port: number; devicePort: number; inbox?: string }
}

/** The file that takes the output of the relay's process. */
export const RELAY_LOG = 'relay.log'

type RecordingKey = Pick<Recording, 'home' | 'id'>

export function newSecrets(): Secrets {
  const secret = (): string => Buffer.from(crypto.getRandomValues(new Uint8Array(16))).toString('base64url')
  return { control: secret(), pairing: secret(), report: secret() }
}

export function runFolder({ home, id }: RecordingKey): string {
  return join(home, 'run', id)
}

/** A damaged run file counts as none. */
export function readRun(recording: RecordingKey): RunFile | undefined {
  const run = readJson<RunFile>(join(runFolder(recording), 'run.json'))
  const secrets = [run?.secrets?.control, run?.secrets?.pairing, run?.secrets?.report]
  const isWhole = secrets.every((secret) => /^[\w-]{22,}$/.test(secret ?? ''))
  return isWhole && run?.config?.exposure && run.config.app ? run : undefined
}

export function saveRun(recording: RecordingKey, run: RunFile): void {
  writeAtomically(join(makePrivateFolder(runFolder(recording)), 'run.json'), JSON.stringify(run))
}

/** Destroys the secrets, and the QR image that holds one. */
export function deleteRun(recording: RecordingKey): void {
  const folder = runFolder(recording)
  for (const name of existsSync(folder) ? readdirSync(folder) : [])
    if (name !== RELAY_LOG) retryIfBusy(() => rmSync(join(folder, name), { recursive: true, force: true }))
  try {
    rmSync(folder, { recursive: true, force: true })
  } catch {
    // Windows may keep the log, and so its folder, until the relay that writes it has ended.
  }
}

import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { writeAtomically } from '../store/files.ts'
import { newSecrets, type RunFile, runFolder, saveRun } from '../store/run-file.ts'
import type { Writer } from '../store/writer.ts'
import type { TunnelStatus } from '../tunnel/status.ts'
import { openTunnel, type Tunnel } from '../tunnel/tunnel.ts'
import { qrPng } from './qr-image.ts'

/** The address at which a phone reaches the relay. Each change is recorded, and updates the QR image. */
export interface PublicAddress {
  /** Opens the tunnel, once the device listener has its port. */
  open(listening: { devicePort: number; instance: string }, pairUrl: () => string | undefined): void
  status(): TunnelStatus
  /** Every origin by which a device may have loaded the app. */
  origins(): string[]
  /** The tunnel's own local ports. */
  ports(): number[]
  /** Closes the public address and destroys its secrets, while the relay keeps running. */
  expire(): void
  close(): Promise<void>
}

const EXPIRED: TunnelStatus = {
  state: 'failed',
  code: 'address_idle',
  reason: 'The address for phones was closed, because it was not being used. Conversations are still served.',
  hint: 'Run `tapline restart` for a new address, or `tapline restart --no-tunnel` to go on without one.',
}

export function createPublicAddress({ recording, journal }: Writer, runFile: RunFile): PublicAddress {
  const { config, secrets } = runFile
  const folder = runFolder(recording)
  const qrFile = join(folder, 'qr.png')
  const origins = new Set<string>()
  let tunnel: Tunnel | undefined
  let expiring: Promise<void> | undefined

  function announce({ state: name, origin, reason }: TunnelStatus, pairUrl: string | undefined): void {
    if (origin) origins.add(origin)
    try {
      if (pairUrl) writeAtomically(qrFile, qrPng(pairUrl))
      else rmSync(qrFile, { force: true })
      const lastOrigin = journal.state.origin
      const changed = !!origin && !!lastOrigin && (origin !== lastOrigin || runFile.rotated)
      journal.append([{ kind: 'tunnel', name, data: { origin, reason, changed: changed || undefined } }])
      if (origin) runFile.rotated = undefined
      saveRun(recording, runFile)
    } catch (error) {
      console.error(error)
    }
  }

  return {
    open({ devicePort, instance }, pairUrl) {
      for (const host of ['127.0.0.1', 'localhost']) origins.add(`http://${host}:${devicePort}`)
      tunnel = openTunnel({
        exposure: config.exposure,
        port: devicePort,
        folder,
        secrets: Object.values(secrets),
        check: { path: `/__tapline/${secrets.report}/health`, nonce: instance },
        onChange: (status) => announce(status, pairUrl()),
      })
      saveRun(recording, runFile)
      announce(tunnel.status(), pairUrl())
    },
    status: () => (expiring ? EXPIRED : (tunnel?.status() ?? { state: 'starting' })),
    origins: () => [...origins],
    ports: () => tunnel?.ports() ?? [],
    expire() {
      if (expiring) return
      expiring = tunnel?.stop()
      runFile.secrets = { ...newSecrets(), control: secrets.control }
      runFile.rotated = true
      announce(EXPIRED, undefined)
    },
    close: async () => expiring ?? tunnel?.stop(),
  }
}

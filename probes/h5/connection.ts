import type { Kernel, ProbeModule } from '../core/kernel.ts'
import { listen } from './dom/rewrites.ts'

type Connection = EventTarget & { type?: string; effectiveType?: string }

/** Records a change of network, such as from Wi-Fi to cellular. */
export const connectionModule: ProbeModule = { records: ['lifecycle'], start: observeConnection }

function observeConnection(kernel: Kernel): void {
  const { connection = {} as Connection } = navigator as { connection?: Connection }
  const connectionKind = (): string => `${connection.type || ''} ${connection.effectiveType}`.trim()
  let kind = connectionKind()
  listen(kernel, connection, 'change', () => {
    if (kind === connectionKind()) return
    kind = connectionKind()
    kernel.record('lifecycle', 'connection', { type: kind })
  })
}

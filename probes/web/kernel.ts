import type { Kernel, ProbeModule } from '../core/kernel.ts'

/** The part of the kernel that a worker also has. The card, commands and delivery exist only in the worker's page. */
export type RecordingKernel = Pick<
  Kernel,
  | 'settings'
  | 'clock'
  | 'masker'
  | 'capture'
  | 'record'
  | 'emit'
  | 'recordError'
  | 'beginRequest'
  | 'guard'
  | 'patch'
  | 'isPaused'
  | 'wasPausedAt'
>

/** A module that runs in a page or in a worker. */
export interface RecordingModule extends Pick<ProbeModule, 'records'> {
  start(kernel: RecordingKernel): void
}

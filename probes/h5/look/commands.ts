import type { CommandHandlers } from '../../core/kernel.ts'
import type { EarlyNotes, PageKernel } from '../early/notes.ts'
import { inspect } from './inspect.ts'
import { drawScreen } from './screenshot.ts'

export const LOOK_COMMANDS: CommandHandlers<Pick<PageKernel, 'upload' | 'guard' | 'early'>> = {
  inspect: ({ selector }, kernel) => inspect(selector, kernel),
  screenshot: async (_command, { upload, early }) => ({
    file: await upload(await asOwnWork(early, drawScreen)),
  }),
}

/** Drawing blocks the page, so discard the stalls that it causes instead of blaming them on the app. */
async function asOwnWork(early: EarlyNotes | undefined, work: () => Promise<Blob>): Promise<Blob> {
  if (!early) return work()
  early.beat()
  const { onSilence } = early
  early.onSilence = () => void early.silences.pop()
  try {
    return await work()
  } finally {
    early.beat()
    early.onSilence = onSilence
  }
}

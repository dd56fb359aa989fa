import type { CommandHandlers } from '../../core/kernel.ts'
import type { PageKernel } from '../early/notes.ts'
import { inspect } from './inspect.ts'
import { drawScreen } from './screenshot.ts'

export const LOOK_COMMANDS: CommandHandlers<Pick<PageKernel, 'upload' | 'guard' | 'early'>> = {
  inspect: ({ selector }, kernel) => inspect(selector, kernel),
  screenshot: async (_command, { upload }) => ({ file: await upload(await drawScreen()) }),
}

import * as z from 'zod'
import type { CommandRequest } from '../../probes/core/wire.ts'
import { requireLive, type WriteContext } from '../control/call.ts'
import { TaplineError } from '../errors.ts'
import type { LineOf } from '../model/line.ts'
import { flag } from './fields.ts'
import { text } from './inputs.ts'

export const onDevice = z.object({
  device: flag('<id>', 'which phone, by id or name', text(100).optional(), {
    note: 'default: the last one used',
  }),
})

/** A device may be named by the start of its id or a part of its name. */
export function ask(
  context: WriteContext,
  command: CommandRequest,
  typed: string | undefined,
): Promise<LineOf<'look'>> {
  const live = requireLive(context)
  if (typed === undefined) return live.ask(command, undefined)
  const device = live
    .devices()
    .find(({ id, name }) => id.startsWith(typed) || name.toLowerCase().includes(typed.toLowerCase()))
  if (device) return live.ask(command, device.id)
  throw new TaplineError(
    'unknown_device',
    `No device is called ${JSON.stringify(typed)}.`,
    'Run `tapline device list`.',
  )
}

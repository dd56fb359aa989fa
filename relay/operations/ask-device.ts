import * as z from 'zod'
import type { CommandRequest } from '../../probes/core/wire.ts'
import { type DeviceReply, requireLive, type WriteContext } from '../control/call.ts'
import { TaplineError } from '../errors.ts'
import { flag } from './fields.ts'
import { text } from './inputs.ts'

export const onDevice = z.object({
  device: flag('<id>', 'which phone, by id or name', text(100).optional(), {
    note: 'default: the last one used',
  }),
})

export function ask(
  context: WriteContext,
  command: CommandRequest,
  typed: string | undefined,
): Promise<DeviceReply> {
  const live = requireLive(context)
  return live.ask(command, typed === undefined ? undefined : deviceCalled(typed, live.devices()))
}

/** A device may be named by the start of its id or a part of its name. Returns its id. */
export function deviceCalled(typed: string, devices: { id: string; name: string }[]): string {
  const device = devices.find(
    ({ id, name }) => id.startsWith(typed) || name.toLowerCase().includes(typed.toLowerCase()),
  )
  if (device) return device.id
  throw new TaplineError(
    'unknown_device',
    `No device is called ${JSON.stringify(typed)}.`,
    'Run `tapline device list`.',
  )
}

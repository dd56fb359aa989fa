import type { Command } from 'commander'
import { command, type Flags, runOperation } from '../command.ts'

const devices = () => import('../../relay/operations/devices.ts')

export function addDeviceCommands(program: Command): void {
  const onDevice = (usage: string, summary: string, example: string): Command =>
    command(program, usage, summary, example).option(
      '--device <id>',
      'which phone, by id or name (default: the last one used)',
    )

  command(
    program.command('device').description('List the phones'),
    'list',
    'List the phones that have paired',
    'tapline device list',
  ).action(async (flags: Flags) => void (await runOperation((await devices()).deviceList, flags)))

  onDevice('screenshot', 'Draw what the page shows', 'tapline screenshot').action(
    async (flags: Flags) => void (await runOperation((await devices()).screenshot, flags)),
  )

  onDevice(
    'inspect <selector>',
    'Show an element’s box, its style and what covers it',
    'tapline inspect "#pay"',
  ).action(
    async (selector: string, flags: Flags) =>
      void (await runOperation((await devices()).inspect, { ...flags, selector })),
  )

  onDevice('reload', 'Reload the page', 'tapline reload').action(
    async (flags: Flags) => void (await runOperation((await devices()).reload, flags)),
  )
}

import type { CommandSpec } from '../terminal/declare.ts'

/** Each is both `tapline device screenshot` and `tapline screenshot`. */
const LOOKS: CommandSpec[] = [
  {
    usage: 'screenshot',
    summary: 'Draw what the page shows',
    example: 'tapline screenshot',
    operation: async () => (await import('../../relay/operations/screenshot.ts')).screenshot,
  },
  {
    usage: 'inspect <selector>',
    summary: 'Show an element’s box, its style and what covers it',
    example: 'tapline inspect "#pay"',
    operation: async () => (await import('../../relay/operations/inspect.ts')).inspect,
  },
  {
    usage: 'storage [key]',
    summary: 'Show the stored data, now or during an attempt',
    example: 'tapline storage prefs --attempt a1',
    operation: async () => (await import('../../relay/operations/storage.ts')).storage,
  },
  {
    usage: 'eval <expression>',
    summary: 'Evaluate JavaScript in the page',
    example: 'tapline eval "navigator.language"',
    operation: async () => (await import('../../relay/operations/eval.ts')).evaluate,
  },
  {
    usage: 'reload',
    summary: 'Reload the page',
    example: 'tapline reload',
    operation: async () => (await import('../../relay/operations/reload.ts')).reload,
  },
]

export const DEVICE_COMMANDS: CommandSpec[] = [
  {
    usage: 'device',
    summary: 'List the phones, or look at one',
    commands: [
      {
        usage: 'list',
        summary: 'List the phones that have paired',
        example: 'tapline device list',
        operation: async () => (await import('../../relay/operations/devices.ts')).deviceList,
      },
      ...LOOKS,
    ],
  },
  ...LOOKS,
]

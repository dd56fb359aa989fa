import type { CommandSpec } from '../terminal/declare.ts'

export const SOURCE_COMMANDS: CommandSpec[] = [
  {
    usage: 'logpoint',
    summary: 'Log values at a line of the page’s code, with no edit',
    commands: [
      {
        usage: 'add <place> [expressions...]',
        synopsis: '[options] <file:line> <expression…>',
        summary: 'Log these just before that line runs',
        example: 'tapline logpoint add src/cart.ts:40 total items.length',
        operation: async () => (await import('../../relay/operations/logpoint.ts')).addLogPoint,
      },
      {
        usage: 'list',
        summary: 'List them, each at the line where it is now',
        example: 'tapline logpoint list',
        operation: async () => (await import('../../relay/operations/logpoint.ts')).listLogPoints,
      },
      {
        usage: 'remove [name]',
        summary: 'Remove one, or all',
        example: 'tapline logpoint remove --all',
        operation: async () => (await import('../../relay/operations/logpoint.ts')).removeLogPoint,
      },
    ],
  },
  {
    usage: 'snippet <language>',
    summary: 'Print a marked probe: js, ts, node, python, go, java, shell or curl',
    example: 'tapline snippet python --name order.save --hypothesis H1 --var order.id',
    operation: async () => (await import('../source/snippet.ts')).snippet,
  },
  {
    usage: 'inject',
    synopsis: '<platform>',
    summary: 'Add the probe to an app that cannot be proxied',
    commands: [
      {
        usage: 'h5 <file>',
        summary: 'Add it to a page or an entry script',
        example: 'tapline inject h5 index.html',
        operation: async () => (await import('../source/inject-h5.ts')).injectH5,
      },
      {
        usage: 'miniprogram [folder]',
        summary: 'Add it and its card to a native, uni-app or Taro project',
        example: 'tapline inject miniprogram',
        operation: async () => (await import('../source/miniprogram/inject.ts')).injectMiniProgram,
      },
    ],
  },
  {
    usage: 'clean [paths...]',
    summary: 'Remove this session’s probes',
    example: 'tapline clean --dry-run',
    operation: async () => (await import('../source/clean.ts')).clean,
  },
]

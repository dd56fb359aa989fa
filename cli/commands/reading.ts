import { Option } from 'commander'
import type { Flags } from '../terminal/command.ts'
import type { CommandSpec } from '../terminal/declare.ts'

export const READING_COMMANDS: CommandSpec[] = [
  {
    usage: 'logs',
    summary: 'List events',
    example: 'tapline logs --attempt a1 --kind network,error',
    operation: async () => (await import('../../relay/operations/logs.ts')).logs,
    options: [new Option('-f, --follow', 'keep printing as they come')],
    run: async (flags: Flags) => (await import('../terminal/logs.ts')).printLogs(flags),
  },
  {
    usage: 'show <seq>',
    summary: 'Print one event whole, with its stack and code',
    example: 'tapline show 47',
    operation: async () => (await import('../../relay/operations/logs.ts')).show,
  },
  {
    usage: 'calls <attempt>',
    summary: 'Show the app’s functions that ran, with their arguments and results',
    example: 'tapline calls a1 --grep 899',
    operation: async () => (await import('../../relay/operations/calls.ts')).calls,
  },
  {
    usage: 'screen <id>',
    summary: 'Show what the person saw',
    example: 'tapline screen a1 --at 44',
    operation: async () => (await import('../browser/drawn-operations.ts')).screen,
  },
  {
    usage: 'diff <a> <b>',
    summary: 'Compare two attempts, or two runs of an agent',
    example: 'tapline diff a1 a2',
    operation: async () => (await import('../../relay/operations/diff.ts')).diff,
  },
]

import { Option } from 'commander'
import { type Flags, runOperation } from '../terminal/command.ts'
import type { CommandSpec } from '../terminal/declare.ts'

async function runView(flags: Flags): Promise<void> {
  if (flags.serve) return (await import('../../relay/server/standalone-viewer.ts')).serveViewer()
  const { view } = await import('../../relay/operations/view.ts')
  const { viewerUrl } = await runOperation(view, flags)
  if (flags.open !== false) (await import('../terminal/open.ts')).openInBrowser(viewerUrl)
}

export const RECORDING_COMMANDS: CommandSpec[] = [
  {
    usage: 'view [id]',
    summary: 'Open the timeline in a browser',
    example: 'tapline view shop-3f',
    operation: async () => (await import('../../relay/operations/view.ts')).view,
    options: [
      new Option('--no-open', 'only print the link'),
      // `view` runs itself in the background with this flag, when there is no relay to serve the page.
      new Option('--serve').hideHelp(),
    ],
    run: runView,
  },
  {
    usage: 'sessions',
    summary: 'List, rename, delete, export and import recordings',
    commands: [
      {
        usage: 'list',
        summary: 'List recordings, newest first',
        example: 'tapline sessions list --limit 5',
        operation: async () => (await import('../../relay/operations/sessions.ts')).listSessions,
      },
      {
        usage: 'rename <id> <name>',
        summary: 'Name a recording; its id stays',
        example: 'tapline sessions rename shop-3f "Double charge"',
        operation: async () => (await import('../../relay/operations/sessions.ts')).renameSession,
      },
      {
        usage: 'delete <id>',
        summary: 'Delete a recording that is not live',
        example: 'tapline sessions delete shop-3f',
        operation: async () => (await import('../../relay/operations/sessions.ts')).deleteSession,
      },
      {
        usage: 'export [id]',
        summary: 'Write a recording as one file to hand on',
        example: 'tapline sessions export --out bug.tapline.ndjson',
        operation: async () => (await import('../../relay/operations/transfer.ts')).exportSession,
      },
      {
        usage: 'import <path>',
        summary: 'Read an export, an AgentDbg run or an NC-Pilot conversation',
        example: 'tapline sessions import bug.tapline.ndjson',
        operation: async () => (await import('../../relay/operations/transfer.ts')).importSession,
      },
    ],
  },
]

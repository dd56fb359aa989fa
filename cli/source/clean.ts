import * as z from 'zod'
import { liveStatus } from '../../relay/control/relay-calls.ts'
import { TaplineError } from '../../relay/errors.ts'
import { openCheckpoint } from '../../relay/model/attempt.ts'
import { argument, toggle } from '../../relay/operations/fields.ts'
import { callerOperation, EXIT } from '../../relay/operations/operation.ts'
import { plain, plural } from '../../relay/plain.ts'
import { findSession, projectRoot } from '../../relay/store/project.ts'
import type { Recording } from '../../relay/store/recordings.ts'
import { loadState } from '../../relay/store/snapshot.ts'
import { applyChanges } from './changes.ts'
import { filesAt, listProject, requireInProject } from './files.ts'
import type { Leftover } from './leftovers.ts'
import { planCleaning, type Removal, stagedLeftovers } from './plan.ts'
import { injectedPaths } from './state.ts'

export interface Cleaning {
  session?: string | undefined
  mode: 'clean' | 'dry-run' | 'check'
  /** Nothing is left, or after a dry run, nothing would be. After a check, this means that nothing was found. */
  clean: boolean
  /** What was removed, or could be. */
  removed: Removal[]
  left: Leftover[]
  /** The folder with the original versions of the changed files. */
  backup?: string | undefined
  /** The session's relay still runs. */
  relay: boolean
}

const LINES_SHOWN = 30

export const clean = callerOperation({
  name: 'clean',
  input: z.object({
    check: toggle('only look, and exit 6 if there is any probe; for a hook or CI'),
    dryRun: toggle('show what would be removed'),
    all: toggle('also remove other sessions’ regions, and Cursor’s'),
    paths: argument('also look in these, which git ignores', z.array(z.string()).default([])),
  }),
  async run({ check = false, dryRun = false, all = false, paths: typed }, caller): Promise<Cleaning> {
    const root = projectRoot(caller.cwd)
    const mode = modeOf(check, dryRun)
    const recording = check ? undefined : findSession(caller)
    // Markers can outlive their recording, so --session may name a session that no longer exists.
    const session = recording?.id ?? caller.session
    if (recording && mode === 'clean') refuseDuringCheckpoint(recording)

    const named = await filesAt(
      root,
      typed.map((path) => requireInProject(root, caller.cwd, path)),
    )
    const paths = [...new Set([...(await listProject(root)), ...injectedPaths(root), ...named])].sort()
    const { changes, removed, left } = await planCleaning(
      root,
      paths,
      (owner) => check || all || owner === session,
    )
    if (check)
      left.push(...(await stagedLeftovers(root, new Set([...removed, ...left].map(({ file }) => file)))))
    const backup = mode === 'clean' ? applyChanges(root, changes) : undefined
    return {
      session,
      mode,
      clean: left.length === 0 && !(check && removed.length > 0),
      removed,
      left,
      backup,
      relay: !!recording && !!(await liveStatus(recording).catch(() => undefined)),
    }
  },
  render: renderCleaning,
  exitCode: (output) => (output.clean ? EXIT.done : EXIT.negative),
})

function modeOf(check: boolean, dryRun: boolean): Cleaning['mode'] {
  if (check) return 'check'
  return dryRun ? 'dry-run' : 'clean'
}

function refuseDuringCheckpoint(recording: Recording): void {
  const open = openCheckpoint(loadState(recording))
  if (!open) return
  throw new TaplineError(
    'checkpoint_open',
    `${open.id} is still waiting for an answer, and needs the probes.`,
    `Run \`tapline await ${open.id}\`, or \`tapline cancel ${open.id}\`, and then clean.`,
  )
}

function nextStep({ mode, clean, removed, relay }: Cleaning): string {
  if (mode !== 'clean' && removed.length > 0) return 'tapline clean'
  if (!clean) return 'deal with these, then tapline clean --check'
  return relay ? 'git diff, then tapline stop' : 'git diff'
}

function renderCleaning(cleaning: Cleaning): string {
  const { mode, removed, left, backup } = cleaning
  if (removed.length + left.length === 0)
    return `No probes found.${cleaning.relay && mode === 'clean' ? ' Next: tapline stop' : ''}`
  const list = (lines: string[]): string[] => [
    ...lines.slice(0, LINES_SHOWN).map((line) => `  ${plain(line)}`),
    ...(lines.length > LINES_SHOWN ? [`  … and ${lines.length - LINES_SHOWN} more. --json lists all.`] : []),
  ]
  const lines: string[] = []
  if (removed.length > 0) {
    const verb = { clean: 'Removed', 'dry-run': 'Would remove', check: 'Found' }[mode]
    const files = new Set(removed.map(({ file }) => file)).size
    const each = removed.map(({ file, line, lastLine, preview }) =>
      line ? `${file}:${line}-${lastLine}  ${preview}` : `${file}  (the whole file)`,
    )
    lines.push(`${verb} probes in ${plural(files, 'file')}:`, ...list(each))
  }
  if (backup) lines.push(`The files as they were: ${backup}`)
  if (left.length > 0) {
    const each = left.map(({ file, line, message }) => `${file}${line ? `:${line}` : ''}  ${message}.`)
    lines.push(`${plural(left.length, 'thing')} to deal with:`, ...list(each))
  }
  return [...lines, `Next: ${nextStep(cleaning)}`].join('\n')
}

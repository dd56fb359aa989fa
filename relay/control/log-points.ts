import * as z from 'zod'
import { UsageError } from '../errors.ts'
import { hasOnlyMiniPrograms } from '../model/base/mini-programs.ts'
import type { LogPoint } from '../model/kinds/logpoint.ts'
import { notInMiniProgram } from '../model/mini-program-limits.ts'
import type { State } from '../model/state.ts'
import { plain } from '../plain.ts'
import { type RelayControls, writerCall } from './call.ts'

/** Each log point is a row of `logpoint list`, and that list should stay short. */
const MAX_LOG_POINTS = 25

export const changeLogPoints = writerCall({
  name: 'change-log-points',
  input: z.object({ add: z.custom<LogPoint>().optional(), remove: z.array(z.string()).default([]) }),
  write({ add, remove }, { journal, live }): { warning?: string | undefined } {
    journal.append(remove.map((name) => ({ kind: 'logpoint', name: 'removed', data: { name } })))
    if (!add) return {}
    if (hasOnlyMiniPrograms(journal.state)) throw notInMiniProgram('logpoint')
    const others = (journal.state.logPoints ?? []).filter(({ name }) => name !== add.name)
    if (others.length >= MAX_LOG_POINTS)
      throw new UsageError(
        'bad_logpoint',
        `A session has at most ${MAX_LOG_POINTS} log points.`,
        'Remove one with `tapline logpoint remove`.',
      )
    // Log points on the same line number of two files with the same name get the same default name.
    const namesake = journal.state.logPoints?.find(({ name, file }) => name === add.name && file !== add.file)
    if (namesake)
      throw new UsageError(
        'bad_logpoint',
        `${plain(add.name)} is in ${plain(namesake.file)} already.`,
        'Give this one another --name.',
      )
    journal.append([{ kind: 'logpoint', name: 'added', data: add }])
    return { warning: warningOf(add, journal.state, live) }
  },
})

function warningOf({ file }: LogPoint, state: State, live: RelayControls | undefined): string | undefined {
  if (state.light)
    return 'this session was started with --light, so no phone gets it. Start it again with --no-light.'
  if (!live) return undefined
  if (!live.status().target) return 'no dev server is proxied, and only a proxied page gets log points.'
  if (live.hasServed(file) !== false) return undefined
  return `no page has loaded ${plain(file)} so far. It logs if one does. If the file runs on the server, use \`tapline snippet\`.`
}

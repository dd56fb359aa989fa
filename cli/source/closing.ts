/**
 * Appends the remaining steps to `verdict` and `casefile`.
 * It is here because only `cli` can search the source for probes.
 */
import { statSync } from 'node:fs'
import { join } from 'node:path'
import type * as z from 'zod'
import { liveStatus } from '../../relay/control/relay-calls.ts'
import type { VerdictName } from '../../relay/model/verdict/ruling.ts'
import type { Caller, CallerOperation } from '../../relay/operations/operation.ts'
import { paragraph } from '../../relay/plain.ts'
import { requireSession } from '../../relay/store/project.ts'
import type { Recording } from '../../relay/store/recordings.ts'
import { loadState } from '../../relay/store/snapshot.ts'

const FINAL: VerdictName[] = ['FIX_PROVEN', 'NO_DEFECT_FOUND']

function hasFreshCasefile(recording: Recording): boolean {
  const written = statSync(join(recording.folder, 'artifacts', 'casefile.md'), { throwIfNoEntry: false })
  return !!written && written.mtimeMs > (loadState(recording).attempts.at(-1)?.answer?.at ?? 0)
}

async function needsCleaning(caller: Caller): Promise<boolean> {
  const { clean } = await import('./clean.ts')
  const { removed, left } = await clean.run({ dryRun: true, paths: [] }, caller)
  return removed.length + left.length > 0
}

async function closingSteps(caller: Caller, isCaseWritten: boolean): Promise<string[]> {
  const recording = requireSession(caller)
  return [
    !isCaseWritten && !hasFreshCasefile(recording) && 'tapline casefile',
    !recording.meta.readOnly && (await needsCleaning(caller)) && 'tapline clean',
    !!(await liveStatus(recording).catch(() => undefined)) && 'tapline stop',
  ].filter((step) => typeof step === 'string')
}

export function withClosingSteps<Input extends z.ZodType, Output extends { verdict: VerdictName }>(
  operation: CallerOperation<Input, Output>,
): CallerOperation<Input, Output & { closing?: string[] }> {
  const writesCase = operation.name === 'casefile'
  return {
    ...operation,
    async run(input, caller) {
      const output = await operation.run(input, caller)
      if (!writesCase && !FINAL.includes(output.verdict)) return output
      return { ...output, closing: await closingSteps(caller, writesCase) }
    },
    render(output, input) {
      const { verdict, closing = [] } = output
      const condition = FINAL.includes(verdict) ? '' : 'if you are done with the case, '
      return paragraph(
        operation.render(output, input),
        closing.length > 0 && `Next: ${condition}${closing.join(', then ')}`,
      )
    },
  }
}

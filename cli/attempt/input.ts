import * as z from 'zod'
import type { AttemptReport } from '../../relay/model/verdict/report.ts'
import { flag } from '../../relay/operations/fields.ts'
import { names, phase, text } from '../../relay/operations/inputs.ts'
import { EXIT } from '../../relay/operations/operation.ts'

/** The input fields that `observe`, `browse` and `replay` share. */
export const attemptInput = z.object({
  phase: flag('<phase>', 'capture, pre-fix or post-fix', phase.optional()),
  title: flag('<text>', 'a name for the casefile', text(200).optional()),
  expect: flag('<probe>', 'the probes that should fire', names.default([])),
  expectAbsent: flag('<probe>', 'the probes that should not fire', names.default([])),
})

export function attemptExitCode({ state }: AttemptReport): number {
  return state === 'cancelled' ? EXIT.cancelled : EXIT.done
}

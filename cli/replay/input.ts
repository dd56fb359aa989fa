import * as z from 'zod'
import { UsageError } from '../../relay/errors.ts'
import type { Symptom } from '../../relay/model/base/replay-data.ts'
import { argument, flag, toggle } from '../../relay/operations/fields.ts'
import { seconds, text } from '../../relay/operations/inputs.ts'
import { attemptInput } from '../attempt/input.ts'
import { browserInput } from '../browser/playwright.ts'

/** A page does not record stalls shorter than this. */
const SHORTEST_FREEZE_MS = 250

const freezeMs = z.coerce
  .number({ error: 'use milliseconds, such as 500' })
  .min(SHORTEST_FREEZE_MS, `use milliseconds, and at least ${SHORTEST_FREEZE_MS}`)

export const replayInput = attemptInput.extend({
  attempt: argument('such as a1', text(20)),
  shows: flag('<text>', 'the bug is there if this was ever on screen', text(500).optional()),
  lacks: flag('<text>', 'the bug is there if this never was', text(500).optional()),
  freezes: flag('<ms>', 'the bug is there if the page was blocked this long', freezeMs.optional()),
  why: toggle('find which of the phone’s differences the bug needs'),
  live: toggle('send requests to the real server, and not to the recording'),
  out: flag('<file>', 'save a script, or with .spec.ts a Playwright test', text(2000).optional()),
  fill: flag(
    '<selector=text>',
    'what to type into a field, such as a password',
    z.array(z.string().regex(/=/, 'write it as <selector>=<text>')).default([]),
  ),
  ...browserInput.shape,
  timeout: flag('<s>', 'for each run', seconds.optional(), { note: 'default: 60 more than the person took' }),
})
export type ReplayInput = z.output<typeof replayInput>

export function symptomIn({ shows, lacks, freezes }: ReplayInput): Symptom | undefined {
  const given = Object.entries({ shows, lacks, freezes }).filter(([, value]) => value !== undefined)
  if (given.length <= 1) return given[0] && Object.fromEntries(given)
  throw new UsageError(
    'conflicting_flags',
    'A replay is judged by one symptom.',
    'Give only one of --shows, --lacks and --freezes.',
  )
}

export function fillsIn({ fill }: ReplayInput): Map<string, string> {
  // A selector may hold an equals sign, but only within brackets.
  return new Map(
    fill.map((pair) => /^((?:\[[^\]]*\]|[^=])*)=(.*)$/s.exec(pair)?.slice(1) as [string, string]),
  )
}

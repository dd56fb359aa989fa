import { setImmediate } from 'node:timers/promises'
import * as z from 'zod'
import { PHASE_RESULTS, type Result } from '../../probes/core/wire.ts'
import { notRunning, type WriteContext } from '../control/call.ts'
import { noteCode } from '../control/note-code.ts'
import { TaplineError, UsageError } from '../errors.ts'
import { waitForServers } from '../ingest/server-reports.ts'
import { type Attempt, findAttempt, isPersons, openCheckpoint, requireAttempt } from '../model/attempt.ts'
import type { AttemptSpec } from '../model/base/attempt-data.ts'
import { hasOnlyMiniPrograms } from '../model/base/mini-programs.ts'
import { notInMiniProgram } from '../model/mini-program-limits.ts'
import { listDevices, mayHaveUnsentEvents } from '../model/presence.ts'
import { startUpProbes } from '../model/tally.ts'
import { closedLine, resultsOf } from '../model/transitions.ts'
import { clip, paragraph } from '../plain.ts'
import { lookBack, openAttempt, startingAddress } from '../store/attempts.ts'
import { readRun } from '../store/run-file.ts'
import { isLocalLink, scanRequest } from '../text/pairing.ts'
import { argument, flag, toggle } from './fields.ts'
import { names, phase, seconds, text } from './inputs.ts'
import { writerOperation } from './operation.ts'
import { staleBuildWarning } from './stale-build.ts'

/** What the buttons say, for an answer that is relayed in the person's own words. */
const RESULT_WORDS = new Map([
  ['fixed', 'passed'],
  ['still_broken', 'failed'],
  ['not_sure', 'inconclusive'],
  ['done', 'captured'],
  ['let_the_agent_check', 'autopilot'],
])

const checkpointInput = z.object({
  phase: flag('<phase>', 'capture, pre-fix or post-fix', phase.optional()),
  title: flag('<text>', 'what to look for, in the person’s words', text(200).optional()),
  step: flag('<text>', 'the steps to take, in order', z.array(text(500)).max(20).optional()),
  expect: flag('<probe>', 'the probes that should fire', names.optional()),
  expectAbsent: flag('<probe>', 'the probes that should not fire', names.optional()),
  expectAtLoad: flag('<probe>', 'the probes that should fire, if only as the page loads', names.optional()),
  reason: flag('<text>', 'why this needs a person', text(500).optional()),
  url: flag('<path>', 'open this page first', text(2000).optional()),
  reload: toggle('reload the page first', { note: 'the default with --again', off: 'do not reload it' }),
  again: flag('<id>', 'repeat an earlier checkpoint’s steps, after a reload', text(20).optional()),
  since: flag('<duration>', 'count the last seconds as evidence too', seconds.optional(), {
    note: 'such as 30s or 2m',
  }),
  watch: flag(
    '<selector>',
    'a selector whose box and visibility to record',
    z.array(text(200)).max(10).optional(),
  ),
})

export const checkpoint = writerOperation({
  name: 'checkpoint',
  input: checkpointInput,
  write(input, context) {
    const { recording, journal, live } = context
    const { state } = journal
    const earlier = input.again ? requireAttempt(state, input.again) : undefined
    const spec = specOf(input, earlier)
    if (input.watch?.length && hasOnlyMiniPrograms(state)) throw notInMiniProgram('--watch')
    if (earlier && spec.reload) spec.returnTo = firstPath(earlier, context)
    // After a crash the secrets remain, and the next `start` shows the card.
    if (!live && !readRun(recording)) throw notRunning()
    const open = openCheckpoint(state)
    if (open) {
      throw new TaplineError(
        'checkpoint_open',
        `${open.id} is still open, and only one checkpoint can be open at a time.`,
        `Wait with \`tapline await ${open.id}\`, or withdraw it with \`tapline cancel ${open.id}\`.`,
      )
    }
    if (input.since)
      spec.lookback = lookBack(recording.logFile, state, journal.now() - input.since * 1000, spec)
    const { id } = openAttempt(journal, spec)
    // Send the reply first, because spawning git blocks this process.
    context.later(setImmediate().then(() => noteCode(context, id)))
    const devices = live?.devices() ?? listDevices(state, [], journal.now())
    const needsScan = !devices.some((device) => device.state === 'connected')
    return {
      attempt: id,
      state: 'pending',
      devices,
      relay: !!live,
      staleBuild: staleBuildWarning(recording, devices, state),
      pairUrl: needsScan ? live?.status().pairUrl : undefined,
    }
  },
  render({ attempt, devices, relay, pairUrl, staleBuild }) {
    const next = `Next: tapline await ${attempt}`
    const connected = devices
      .filter((device) => device.state === 'connected')
      .map((device) => clip(device.name, 40))
    if (!relay)
      return `${attempt} is open, but the relay is not running, so no phone can see it. Next: tapline start`
    if (connected.length > 0)
      return paragraph(staleBuild, `${attempt} is waiting on ${connected.join(' and ')}. ${next}`)
    const nobody = isLocalLink(pairUrl) ? 'no browser has opened the app yet' : 'no phone is paired yet'
    const why = devices[0] ? `${clip(devices[0].name, 40)} does not have the app open` : nobody
    return paragraph(`${attempt} is open, but ${why}.`, staleBuild ?? scanRequest(pairUrl), next)
  },
})

function specOf(input: z.output<typeof checkpointInput>, earlier: Attempt | undefined): AttemptSpec {
  const missing = (flag: string): UsageError =>
    new UsageError(
      'bad_input',
      `A checkpoint needs ${flag}.`,
      'For example: tapline checkpoint --phase pre-fix --title "Order is sent twice" --step "Tap Pay once"',
    )
  if (earlier && !isPersons(earlier)) {
    throw new UsageError(
      'not_a_checkpoint',
      `${earlier.id} was run by a command, so it has no steps for a person.`,
      'Run that command again, or give --title and --step.',
    )
  }
  const title = input.title ?? earlier?.title
  const chosenPhase = input.phase ?? earlier?.phase
  if (!chosenPhase) throw missing('--phase')
  if (!title) throw missing('--title')
  const expectAbsent = input.expectAbsent ?? earlier?.expectAbsent ?? []
  const isWanted = (name: string): boolean => !expectAbsent.includes(name)
  const named = input.expect ?? earlier?.expect.filter(isWanted) ?? []
  const knownAtLoad = earlier ? [...(earlier.expectAtLoad ?? []), ...startUpProbes(earlier)] : []
  const expectAtLoad = input.expectAtLoad ?? named.filter((name) => knownAtLoad.includes(name))
  const expect = [...new Set([...named, ...expectAtLoad])]
  return {
    trigger: { type: 'checkpoint' },
    phase: chosenPhase,
    title,
    steps: input.step ?? earlier?.steps ?? [],
    expect,
    expectAbsent: expectAbsent.filter((name) => !expect.includes(name)),
    expectAtLoad: expectAtLoad.length > 0 ? expectAtLoad : undefined,
    reason: input.reason ?? earlier?.reason,
    url: input.url === undefined ? earlier?.url : appPath(input.url),
    reload: input.reload ?? !!earlier,
    watch: input.watch ?? earlier?.watch,
    again: earlier?.id,
    rules: 2,
  }
}

/** The path at which the first attempt in an `--again` chain began. The last attempt may have ended on a form's result. */
function firstPath(attempt: Attempt, context: WriteContext): string | undefined {
  const earlier = findAttempt(context.journal.state, attempt.again)
  const inherited = earlier && firstPath(earlier, context)
  if (inherited) return inherited
  const address = startingAddress(context.recording.logFile, attempt)
  if (!address || !/^(https?:)?\//.test(address)) return undefined
  // The recording does not hold what was masked, so those parameters are left out.
  const unmasked = address.replace(/(?<=[?&#])[^?&#=]*=\[masked[^\]]*\]&?/g, '').replace(/[?&#]$/, '')
  return /\[(masked|cut)/.test(unmasked) || !URL.canParse(unmasked, 'http://app')
    ? undefined
    : appPath(unmasked)
}

/** Keeps only the path, because the phone reaches the app at another host, and must never be sent to another site. */
function appPath(typed: string): string {
  const address = /^(localhost|[\d.]+):\d/.test(typed) ? `http://${typed}` : typed
  const url = URL.canParse(address, 'http://app') ? new URL(address, 'http://app') : undefined
  if (url && /^https?:$/.test(url.protocol)) return url.pathname.replace(/^\/+/, '/') + url.search + url.hash
  throw new UsageError(
    'bad_input',
    `${JSON.stringify(typed)} is not a page of the app.`,
    /^[a-z]:[/\\]/i.test(typed)
      ? 'Git Bash turns /cart into a file’s name. Leave out the first slash, as in --url cart.'
      : 'Give --url a path, such as /cart.',
  )
}

function requireOpen({ journal }: WriteContext, id: string): Attempt {
  const attempt = requireAttempt(journal.state, id)
  if (attempt.answer) {
    throw new TaplineError(
      'already_answered',
      `${attempt.id} was already answered: ${attempt.answer.result}. The first answer stands.`,
      `See it with \`tapline await ${attempt.id}\`, or ask anew with \`tapline checkpoint --again ${attempt.id}\`.`,
    )
  }
  if (attempt.state === 'cancelled') {
    throw new TaplineError(
      'already_cancelled',
      `${attempt.id} was cancelled.`,
      `Ask anew with \`tapline checkpoint --again ${attempt.id}\`.`,
    )
  }
  return attempt
}

export const answer = writerOperation({
  name: 'answer',
  input: z.object({
    id: argument('such as a1', text(20)),
    result: argument('such as reproduced, passed or inconclusive', text(40)),
    note: flag('<text>', 'what the person said; needed for inconclusive', text(2000).optional()),
    via: z.enum(['chat', 'viewer']).default('chat'),
  }),
  async write({ id, result: typed, note, via }, context) {
    const { journal, live } = context
    const attempt = requireOpen(context, id)
    if (!isPersons(attempt)) {
      throw new TaplineError(
        'not_a_checkpoint',
        `${attempt.id} is being run by a command, which gives its result.`,
        `Wait with \`tapline await ${attempt.id}\`.`,
      )
    }
    const word = typed.toLowerCase().replace(/[\s-]+/g, '_')
    // The "Didn't happen" button gives a different result in each phase.
    const didNotHappen = /^didn['’]?t_happen$/.test(word) && attempt.phase !== 'post-fix'
    const result = didNotHappen
      ? PHASE_RESULTS[attempt.phase][1]
      : ((RESULT_WORDS.get(word) ?? word) as Result)
    if (!resultsOf(attempt).includes(result)) {
      throw new UsageError(
        'bad_result',
        `${JSON.stringify(typed)} is not a result of a ${attempt.phase} checkpoint.`,
        `Use one of: ${resultsOf(attempt).join(', ')}.`,
      )
    }
    if (result === 'inconclusive' && !note) {
      throw new UsageError(
        'note_needed',
        'An inconclusive answer needs a note.',
        'Add --note with what the person saw.',
      )
    }
    if (live) await waitForServers(journal)
    // Another answer may have come meanwhile.
    requireOpen(context, id)
    journal.append([{ kind: 'attempt', name: 'answered', attempt: attempt.id, data: { result, via, note } }])
    // A relay asks the phones to flush before it closes the attempt.
    // Without a relay they cannot be asked, so close now.
    if (!live)
      journal.append([
        closedLine(
          attempt,
          mayHaveUnsentEvents(attempt, journal.state, [], 0, journal.now()) ? ['not_flushed'] : [],
        ),
      ])
    return { attempt: attempt.id, state: 'answered', result, via }
  },
  render: ({ attempt, result }) => `${attempt} is answered: ${result}. Next: tapline await ${attempt}`,
})

export const cancel = writerOperation({
  name: 'cancel',
  input: z.object({ id: argument('such as a1', text(20)) }),
  write({ id }, context) {
    const attempt = requireAttempt(context.journal.state, id)
    if (attempt.state !== 'cancelled') {
      context.journal.append([
        { kind: 'attempt', name: 'cancelled', attempt: requireOpen(context, id).id, data: null },
      ])
    }
    return { attempt: attempt.id, state: 'cancelled' }
  },
  render: ({ attempt }) => `${attempt} is cancelled.`,
})

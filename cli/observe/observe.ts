import { realpathSync } from 'node:fs'
import { relative } from 'node:path'
import * as z from 'zod'
import { createMasker } from '../../probes/core/mask.ts'
import type { Phase } from '../../probes/core/wire.ts'
import { UsageError } from '../../relay/errors.ts'
import type { Answer } from '../../relay/model/base/attempt-data.ts'
import { shellWords } from '../../relay/model/triggers.ts'
import { failureInterval } from '../../relay/model/verdict/rates.ts'
import { argument, flag, toggle } from '../../relay/operations/fields.ts'
import { seconds, whole } from '../../relay/operations/inputs.ts'
import { callerOperation } from '../../relay/operations/operation.ts'
import { duration } from '../../relay/plain.ts'
import { maskArguments } from '../../relay/store/masking.ts'
import { ensureSession, projectRoot } from '../../relay/store/project.ts'
import { renderReport } from '../../relay/text/report.ts'
import { attemptExitCode, attemptInput } from '../attempt/input.ts'
import { resultFor, startOwnAttempt } from '../attempt/own-attempt.ts'
import { startCollector } from './collector.ts'
import { type RunResult, runOnce } from './run-once.ts'

export const observe = callerOperation({
  name: 'observe',
  input: attemptInput.extend({
    command: argument(
      'the command and its arguments',
      z
        .array(z.string())
        .refine((words) => !!words[0], 'put it after --, as in: observe --phase pre-fix -- npm test'),
    ),
    wider: toggle('it is a wider check, such as the whole test suite'),
    repeat: flag(
      '<n>',
      'run it n times, for a failure rate',
      whole.refine((count) => count >= 1 && count <= 10_000, 'use 1 to 10000').default(1),
    ),
    timeout: flag(
      '<s>',
      'for each run',
      seconds.refine((value) => value > 0, 'use more than 0').default(600),
      { note: 'default: 600' },
    ),
    json: z.boolean().optional(),
  }),
  async run(input, caller) {
    const { command, wider, expect, expectAbsent } = input
    if (!!wider === !!input.phase) {
      throw new UsageError(
        'bad_input',
        wider ? 'A wider check has no phase.' : 'observe needs --phase or --wider.',
        'For example: tapline observe --phase pre-fix -- npm test',
      )
    }
    const phase = input.phase ?? 'post-fix'
    const session = await ensureSession(caller)
    const shown = maskCommand(command, session.id)
    const cwd =
      relative(projectRoot(caller.cwd), realpathSync.native(caller.cwd)).replaceAll('\\', '/') || '.'
    const title = input.title ?? shellWords(shown).slice(0, 200)
    const attempt = await startOwnAttempt(session, {
      trigger: { type: 'command', command: shown, cwd },
      phase,
      title,
      steps: [],
      expect,
      expectAbsent,
      wider,
    })

    const collector = await startCollector(attempt)
    if (!collector)
      caller.progress?.(
        'Listening is forbidden here, so there is no TAPLINE_URL. [tapline] lines are still recorded.',
      )
    const options = {
      command,
      cwd: caller.cwd,
      timeoutMs: input.timeout * 1000,
      // Python buffers output to a pipe, so a server's probes would otherwise arrive after the person's answer.
      env: { PYTHONUNBUFFERED: '1', ...process.env, TAPLINE_URL: collector?.url },
      signal: AbortSignal.any([attempt.signal, ...(caller.signal ? [caller.signal] : [])]),
      echo: { stdout: input.json ? process.stderr : process.stdout, stderr: process.stderr },
    }
    const startedAt = performance.now()
    const runs = { total: 0, failed: 0 }
    let kept: RunResult | undefined
    let last: RunResult | undefined
    while (runs.total < input.repeat && !options.signal.aborted) {
      last = await runOnce(attempt, options)
      // Of many runs, keep the output of only the first run and the first failure.
      if (runs.total === 0 || (last.exitCode !== 0 && runs.failed === 0)) {
        attempt.journal.append(last.output)
        kept = last
      }
      if (last.stopped || last.startError) break
      runs.total++
      if (last.exitCode !== 0) runs.failed++
    }
    collector?.close()

    const { exitCode, signal } = kept ?? {}
    const durationMs = Math.round(performance.now() - startedAt)
    const runtime = `Node ${process.versions.node}, ${process.platform} ${process.arch}`
    const details = {
      command: shown,
      cwd,
      runtime,
      durationMs,
      exitCode,
      signal,
      timedOut: last?.stopped === 'timeout',
      started: !last?.startError,
      failureMarks: wider && runs.failed > 0 ? kept?.failureMarks : undefined,
    }
    await attempt.flush()
    const wasTriggered =
      phase === 'capture' && (expect.length === 0 || attempt.report().evidence.missing.length < expect.length)
    const why = runs.total < input.repeat ? whyUnfinished(last, shown[0] ?? '', input.timeout) : undefined
    const ending = `${signal ? `Ended by ${signal}` : `Exit code ${exitCode}`} after ${duration(durationMs)}.`
    return attempt.finish(answerOf({ phase, runs, why, ending, wasTriggered, details }))
  },
  // The output has just streamed past, so it is not printed twice.
  render: ({ timeline, kinds: { output: _output, ...kinds }, ...report }) =>
    renderReport({ ...report, kinds, timeline: timeline.filter((line) => line.kind !== 'output') }),
  exitCode: attemptExitCode,
})

/** The salt is the session's id, so that a command is masked the same way in every run, and its trigger stays the same. */
function maskCommand(command: string[], salt: string): string[] {
  return maskArguments(command, createMasker(salt, { mask: true, maskKeys: [] }))
}

function whyUnfinished(last: RunResult | undefined, program: string, timeout: number): string {
  if (last?.stopped === 'timeout')
    return `It timed out after ${timeout} s, and its processes were ended. Raise --timeout if it needs longer.`
  if (!last?.startError) return 'It was interrupted.'
  const remedy = /\s/.test(program)
    ? 'No shell is used: do not put the whole command in quotes, or use sh -c.'
    : 'Check its name and that it can be executed.'
  return `${program} could not start (${last.startError}). ${remedy}`
}

interface Ending {
  phase: Phase
  runs: { total: number; failed: number }
  /** Why some runs did not finish, if any did not. */
  why: string | undefined
  ending: string
  wasTriggered: boolean
  details: Record<string, unknown>
}

function answerOf({ phase, runs, why, ending, wasTriggered, details }: Ending): Omit<Answer, 'via'> {
  const { total, failed } = runs
  if (why && failed === 0) return { result: 'inconclusive', note: why, runs, details }
  const result = resultFor(phase, phase === 'capture' ? wasTriggered : failed > 0)
  if (total === 1 && !why) return { result, outcome: ending, runs, details }
  const interval = failureInterval(failed, total)
  const percent = (share: number): string => `${Math.round(share * 100)}%`
  const rate = percent(failed / total)
  const [low, high] = interval.map(percent)
  const outcome = `${failed} of ${total} runs failed: ${rate} (95% interval ${low} to ${high}).`
  return { result, outcome, note: why, runs, details: { ...details, failureRate: failed / total, interval } }
}

/** The setup and teardown that `browse` and `replay` share. */
import { createHash } from 'node:crypto'
import { join, resolve } from 'node:path'
import type { Browser, BrowserContext, BrowserContextOptions, Page } from '@playwright/test'
import type { Target } from '../../relay/config.ts'
import { parseTarget } from '../../relay/dev-server/target.ts'
import { UsageError } from '../../relay/errors.ts'
import type { Answer, Reason } from '../../relay/model/base/attempt-data.ts'
import { fieldsOf } from '../../relay/model/base/json.ts'
import type { AttemptReport } from '../../relay/model/verdict/report.ts'
import { artifactsFolder } from '../../relay/operations/casefile.ts'
import type { Caller } from '../../relay/operations/operation.ts'
import { words } from '../../relay/plain.ts'
import { readJson } from '../../relay/store/files.ts'
import type { Recording } from '../../relay/store/recordings.ts'
import { readRun } from '../../relay/store/run-file.ts'
import { loadState } from '../../relay/store/snapshot.ts'
import type { OwnAttempt } from '../attempt/own-attempt.ts'
import type { BrowserInput } from './playwright.ts'

const ACTION_TIMEOUT_MS = 10_000
/** A screenshot of a blocked page never finishes. */
const SCREENSHOT_TIMEOUT_MS = 5000

/** `--url` may be a whole address, or a path of the session's target. */
export function targetOf(session: Recording, url: string | undefined): Target {
  if (url && !url.startsWith('/')) return parseTarget(url)
  const remembered = loadState(session).target
  const known = readRun(session)?.config.app.target ?? (remembered ? parseTarget(remembered) : undefined)
  if (known) return { ...known, path: url ?? known.path }
  throw new UsageError(
    'no_target',
    'This session has no dev server yet.',
    'Give its address with --url, such as --url 5173.',
  )
}

export function readStorageState(
  { storageState }: BrowserInput,
  { cwd }: Caller,
): BrowserContextOptions['storageState'] {
  if (!storageState) return undefined
  const file = resolve(cwd, storageState)
  const state = readJson<BrowserContextOptions['storageState']>(file)
  if (Array.isArray(fieldsOf(state).cookies)) return state
  throw new UsageError(
    'bad_storage_state',
    `${file} is missing, or is not a Playwright storage state.`,
    'Save one with `npx playwright open --save-storage=<file> <url>`.',
  )
}

/** The fields that identify a run's trigger: a hash of its script, and a description of its conditions. */
export function triggerParts(
  source: string,
  device: string,
  { browser, network, cpu }: Omit<BrowserInput, 'timeout'>,
) {
  return {
    script: createHash('sha1').update(source.replaceAll('\r\n', '\n')).digest('hex').slice(0, 12),
    device: [device, browser, network, cpu && `CPU ÷${cpu}`].filter(Boolean).join(', '),
  }
}

export async function openContext(
  browser: Browser,
  input: BrowserInput,
  options: BrowserContextOptions,
): Promise<BrowserContext> {
  // Firefox has no mobile mode, and refuses the option.
  const isMobile = input.browser === 'firefox' ? undefined : options.isMobile
  const context = await browser.newContext({ ...options, isMobile, ignoreHTTPSErrors: true })
  context.setDefaultTimeout(ACTION_TIMEOUT_MS)
  context.setDefaultNavigationTimeout(input.timeout * 1000)
  if (input.trace) await context.tracing.start({ screenshots: true, snapshots: true })
  return context
}

let failLatestRun: ((error: unknown) => void) | undefined

/** Resolves to the error that `work` threw, or to the reason it was cut short. Resolves to undefined on success. */
export function thrownBy(
  work: Promise<unknown>,
  timeoutSeconds: number,
  signals: (AbortSignal | undefined)[],
): Promise<{ error: unknown } | undefined> {
  return new Promise((resolve) => {
    const late = `It timed out after ${timeoutSeconds} s. Raise --timeout if it needs longer.`
    const fail = (error: unknown): void => end({ error })
    const interrupt = (): void => fail(new Error('It was interrupted.'))
    const timer = setTimeout(fail, timeoutSeconds * 1000, new Error(late))
    function end(thrown?: { error: unknown }): void {
      clearTimeout(timer)
      for (const signal of signals) signal?.removeEventListener('abort', interrupt)
      resolve(thrown)
    }
    for (const signal of signals) signal?.addEventListener('abort', interrupt)
    if (signals.some((signal) => signal?.aborted)) interrupt()
    // Without this, an action that the script forgot to await could crash this process with the attempt still open.
    if (!failLatestRun) process.on('unhandledRejection', (error) => failLatestRun?.(error))
    failLatestRun = fail
    work.then(() => end(), fail)
  })
}

/** Saves the screenshot and the trace, if they were asked for. Gives the path of each. */
export async function saveArtifacts(
  page: Page,
  wanted: Pick<BrowserInput, 'screenshot' | 'trace'>,
  { session, attempt, caller }: { session: Recording; attempt: string; caller: Caller },
): Promise<Record<string, string>> {
  const saved: Record<string, string> = {}
  const artifacts = [
    ['screenshot', 'png', (path: string) => page.screenshot({ path, timeout: SCREENSHOT_TIMEOUT_MS })],
    ['trace', 'zip', (path: string) => page.context().tracing.stop({ path })],
  ] as const
  for (const [name, extension, write] of artifacts) {
    const given = wanted[name]
    if (!given) continue
    const path =
      given === true
        ? join(artifactsFolder(session), `${attempt}-${name}.${extension}`)
        : resolve(caller.cwd, given)
    await write(path).then(
      () => Object.assign(saved, { [name]: path }),
      () => caller.progress?.(`The ${name} could not be saved to ${path}.`),
    )
  }
  return saved
}

export function finishRun(
  attempt: OwnAttempt,
  answer: Omit<Answer, 'via'>,
  { saved, origin, reasons }: { saved: Record<string, string>; origin: string; reasons: Reason[] },
): Promise<AttemptReport> {
  const told = Object.entries(saved).map(([name, path]) => `The ${name} is ${path}.`)
  return attempt.finish(
    {
      ...answer,
      note: answer.note && attempt.masker.text(answer.note),
      outcome: words(answer.outcome, ...told) || undefined,
      automated: true,
      details: { ...answer.details, ...saved, url: origin },
    },
    reasons,
  )
}

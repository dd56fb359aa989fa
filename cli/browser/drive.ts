import { createHash } from 'node:crypto'
import { join, resolve } from 'node:path'
import type { BrowserContextOptions } from '@playwright/test'
import type { Target } from '../../relay/config.ts'
import { parseTarget } from '../../relay/dev-server/target.ts'
import { UsageError } from '../../relay/errors.ts'
import type { Answer, AttemptSpec } from '../../relay/model/base/attempt-data.ts'
import { fieldsOf } from '../../relay/model/base/json.ts'
import type { AttemptReport } from '../../relay/model/report.ts'
import { artifactsFolder } from '../../relay/operations/casefile.ts'
import type { Caller } from '../../relay/operations/operation.ts'
import { readJson } from '../../relay/store/files.ts'
import type { Recording } from '../../relay/store/recordings.ts'
import { readRun } from '../../relay/store/run-file.ts'
import { loadState } from '../../relay/store/snapshot.ts'
import { type OwnAttempt, startOwnAttempt } from '../attempt/own-attempt.ts'
import { attachProbe } from './attach.ts'
import { routeLogPoints } from './log-points.ts'
import { type BrowserInput, deviceOptions, launchBrowser, loadPlaywright, slowDown } from './playwright.ts'
import type { Script } from './script.ts'

export interface Drive {
  type: 'browse' | 'replay'
  spec: Omit<AttemptSpec, 'trigger'>
  /** The script's text, by which two runs are known to be the same. */
  source: string
  load(): Promise<Script>
  /** The phone to imitate, unless `--device` names one. */
  phone?: { name: string; options: BrowserContextOptions }
  /** The script opens its own first page. */
  opensPage?: boolean
  /** `thrown` holds what the script threw, if it did. */
  conclude(thrown: { error: unknown } | undefined, attempt: OwnAttempt): Omit<Answer, 'via'>
}

const ACTION_TIMEOUT_MS = 10_000

/** `--url` may be a whole address, or a path of the session's target. */
function targetOf(session: Recording, url: string | undefined): Target {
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

function readStorageState(file: string): BrowserContextOptions['storageState'] {
  const state = readJson<BrowserContextOptions['storageState']>(file)
  if (Array.isArray(fieldsOf(state).cookies)) return state
  throw new UsageError(
    'bad_storage_state',
    `${file} is missing, or is not a Playwright storage state.`,
    'Save one with `npx playwright open --save-storage=<file> <url>`.',
  )
}

/** Runs a script in a browser with the probe in place, and records it as an attempt. */
export async function drive(
  session: Recording,
  input: BrowserInput,
  caller: Caller,
  job: Drive,
): Promise<AttemptReport> {
  const target = targetOf(session, input.url)
  const playwright = loadPlaywright(caller.cwd)
  const phone = input.device
    ? { name: input.device, options: deviceOptions(playwright, input.device) }
    : job.phone
  const storageState = input.storageState
    ? readStorageState(resolve(caller.cwd, input.storageState))
    : undefined
  const browser = await launchBrowser(playwright, input)
  try {
    const conditions = [
      phone?.name ?? 'a desktop',
      input.browser,
      input.network,
      input.cpu && `CPU ÷${input.cpu}`,
    ]
    const script = createHash('sha1')
      .update(`${target.path}\n${job.source.replaceAll('\r\n', '\n')}`)
      .digest('hex')
      .slice(0, 12)
    const trigger = { type: job.type, script, device: conditions.filter(Boolean).join(', ') }
    const options = { ...phone?.options, baseURL: target.origin, storageState, ignoreHTTPSErrors: true }
    // Firefox has no mobile mode, and refuses the option.
    const context = await browser.newContext(
      input.browser === 'firefox' ? { ...options, isMobile: undefined } : options,
    )
    context.setDefaultTimeout(ACTION_TIMEOUT_MS)
    context.setDefaultNavigationTimeout(input.timeout * 1000)
    const attempt = await startOwnAttempt(session, { ...job.spec, trigger }, () => target)
    const collect = await attachProbe(context, attempt)
    await routeLogPoints(context, session, target.origin, attempt)
    if (input.trace) await context.tracing.start({ screenshots: true, snapshots: true })
    const page = await context.newPage()

    const work = async (): Promise<void> => {
      const run = await job.load()
      await slowDown(page, input)
      if (!job.opensPage) await page.goto(target.path)
      await run({ page, context, expect: playwright.expect })
    }
    const thrown = await Promise.race([
      work(),
      cutShort(input.timeout, [attempt.signal, caller.signal]),
    ]).then(
      () => undefined,
      (error) => ({ error }),
    )
    const reasons = await collect()

    const details: Record<string, string> = {}
    const save = async (
      name: 'trace' | 'screenshot',
      extension: string,
      write: (path: string) => Promise<unknown>,
    ): Promise<void> => {
      const wanted = input[name]
      if (!wanted) return
      const path =
        wanted === true
          ? join(artifactsFolder(session), `${attempt.id}-${name}.${extension}`)
          : resolve(caller.cwd, wanted)
      await write(path).then(
        () => Object.assign(details, { [name]: path }),
        () => caller.progress?.(`The ${name} could not be saved to ${path}.`),
      )
    }
    await save('screenshot', 'png', (path) => page.screenshot({ path }))
    await save('trace', 'zip', (path) => context.tracing.stop({ path }))
    await attempt.flush()
    const answer = job.conclude(thrown, attempt)
    const saved = Object.entries(details).map(([name, path]) => `The ${name} is ${path}.`)
    const outcome = [answer.outcome, ...saved].filter(Boolean).join(' ') || undefined
    const note = answer.note && attempt.masker.text(answer.note)
    return await attempt.finish(
      {
        ...answer,
        note,
        outcome,
        automated: true,
        details: { ...answer.details, ...details, url: target.origin },
      },
      reasons,
    )
  } finally {
    await browser.close()
  }
}

function cutShort(timeoutSeconds: number, signals: (AbortSignal | undefined)[]): Promise<never> {
  return new Promise((_resolve, reject) => {
    const message = `The script timed out after ${timeoutSeconds} s. Raise --timeout if it needs longer.`
    setTimeout(reject, timeoutSeconds * 1000, new Error(message)).unref()
    for (const signal of signals)
      signal?.addEventListener('abort', () => reject(new Error('It was interrupted.')))
    // An action that the script forgot to await would otherwise end this process with the attempt still open.
    process.on('unhandledRejection', reject)
  })
}

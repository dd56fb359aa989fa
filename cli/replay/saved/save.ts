/** `replay --out`: writes a script, and beside it a folder with everything that the script needs. */
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import type { Json } from '../../../probes/core/wire.ts'
import { builtPath } from '../../../relay/assets.ts'
import { UsageError } from '../../../relay/errors.ts'
import { hasDeepRecord, type ReplaySource } from '../../../relay/model/replay/base/source.ts'
import { counterpartsIn, errorsIn, lastingMessage } from '../../../relay/model/replay/errors.ts'
import type { Trial } from '../../../relay/model/replay/judge.ts'
import type { Observed } from '../../../relay/model/replay/observed.ts'
import { type PlanOptions, planOf, planWithLiveAnswers } from '../../../relay/model/replay/plan.ts'
import { firstCountedStep } from '../../../relay/model/replay/trial.ts'
import type { BodyOf } from '../../../relay/model/screen.ts'
import { readJson } from '../../../relay/store/files.ts'
import { maskLate } from '../../../relay/store/late-masking.ts'
import { createMasking } from '../../../relay/store/masking.ts'
import { browseScript, playwrightTest, type SavedReplay } from './source-text.ts'

export interface Destination {
  script: string
  folder: string
}

interface Saving extends PlanOptions {
  source: ReplaySource
  trial: Trial
  replayed: Observed
  /** The files that failed to load in a replay that still showed the bug. */
  failedLoads: string[]
  origin: string
  /** The real server answered, at the recorded times. */
  hasLiveAnswers: boolean
  /** The session was recorded with `--no-mask`. */
  isUnmasked: boolean
}

const TEST_NAME = /\.(?:spec|test)\.[cm]?[jt]s$/
const KIT_TYPES = `import type { BrowserContextOptions, Page } from '@playwright/test'

export const phone: BrowserContextOptions
export function restore(page: Page, address: string): Promise<{
  person: any
  witness: {
    showed(text: string): Promise<boolean>
    longestFreeze(options?: { whileLoading?: boolean }): Promise<number>
    errors(): Promise<string[]>
    mishaps(options?: { except?: string[] }): Promise<string[]>
    forget(): void
  }
}>
`

/** Call this before the replay runs, so that a bad path does not waste a run. */
export function destinationOf(out: string, cwd: string): Destination {
  const script = resolve(cwd, out)
  if (!/\.[cm]?[jt]s$/.test(script))
    throw new UsageError(
      'bad_path',
      `${out} is not a file name for a script.`,
      'End it in .spec.ts for a Playwright test, or in .mjs.',
    )
  const folder = script.replace(/(?:\.spec|\.test)?\.\w+$/, '.replay')
  const taken = [script, folder].find((path) => existsSync(path))
  if (taken)
    throw new UsageError(
      'file_exists',
      `${taken} exists already.`,
      'Give --out another name, or remove that.',
    )
  return { script, folder }
}

/** Whether Node refuses `import` in that file. Playwright allows `import` in any test, and `browse` in TypeScript. */
function isCommonJs(script: string): boolean {
  if (/\.c[jt]s$/.test(script)) return true
  if (!script.endsWith('.js')) return false
  for (let folder = dirname(script); ; folder = dirname(folder)) {
    const manifest = readJson<{ type?: string }>(join(folder, 'package.json'))
    if (manifest || folder === dirname(folder)) return manifest?.type === 'commonjs'
  }
}

export function saveReplay({ script, folder }: Destination, saving: Saving): void {
  const { source, trial, replayed, origin, isLive, hasLiveAnswers } = saving
  const { criterion } = trial
  // Recorded responses accept a placeholder for a password, so only a live run needs the values from --fill.
  const selectors = isLive || hasLiveAnswers || !hasDeepRecord(source) ? [...saving.fills.keys()] : []
  const fills = new Map(selectors.map((selector, index) => [selector, `FILL_${index + 1}`]))
  const { masker } = createMasking()
  const safe = <Data>(data: Data): Data =>
    saving.isUnmasked && data !== undefined ? (maskLate(data as Json, masker) as Data) : data
  // Mask the bodies before planning, so that the plan knows which bodies had to be left out.
  const bodyOf: BodyOf = (line) => (line.kind === 'replay' ? safe(source.bodyOf(line)) : source.bodyOf(line))
  const recorded = planOf({ ...source, bodyOf }, { fills, isLive })
  const plan = hasLiveAnswers ? planWithLiveAnswers(recorded) : recorded
  const uncaught = errorsIn(trial.phone).filter(({ kind }) => kind === 'error')
  const knownErrors = counterpartsIn(replayed, uncaught).map(lastingMessage)
  const { idle, unending } = plan.steps
  const saved: SavedReplay = {
    attempt: source.attempt.id,
    title: source.attempt.title,
    steps: safe(plan.steps),
    firstCounted: firstCountedStep(source, plan.steps),
    symptom: criterion?.symptom,
    freezesAtLoad: !!criterion?.countsLoading,
    errors: safe(counterpartsIn(replayed, criterion?.errors ?? []).map(lastingMessage)),
    knownMishaps: safe([...new Set([...knownErrors, ...saving.failedLoads])].filter(Boolean)),
    variables: [...fills.values()],
    origin,
    isCommonJs: isCommonJs(script),
    kit: `./${basename(folder)}/kit.cjs`,
  }

  mkdirSync(folder, { recursive: true })
  const data = { 'phone.json': plan.world, 'responses.json': plan.traffic, 'pauses.json': { idle, unending } }
  for (const [name, value] of Object.entries(data))
    if (value) writeFileSync(join(folder, name), `${JSON.stringify(safe(value), null, 2)}\n`)
  cpSync(builtPath('assets/replay'), join(folder, 'page'), { recursive: true })
  cpSync(builtPath('assets/replay-kit.cjs'), join(folder, 'kit.cjs'))
  writeFileSync(join(folder, 'kit.d.cts'), KIT_TYPES)
  writeFileSync(script, (TEST_NAME.test(script) ? playwrightTest : browseScript)(saved))
}

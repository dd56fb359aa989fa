import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Browser, BrowserContextOptions, Page } from '@playwright/test'
import { builtPath } from '../../relay/assets.ts'
import type { Reason } from '../../relay/model/base/attempt-data.ts'
import type { Line } from '../../relay/model/line.ts'
import { failureName, type Played } from '../../relay/model/replay/judge.ts'
import { observe } from '../../relay/model/replay/observed.ts'
import type { Plan } from '../../relay/model/replay/plan.ts'
import { withoutSuperseded } from '../../relay/model/timeline.ts'
import type { Intake } from '../attempt/intake.ts'
import { attachProbe } from '../browser/attach.ts'
import { type BrowserInput, slowDown } from '../browser/playwright.ts'
import { openContext, thrownBy } from '../browser/run-setup.ts'
import { gistOf } from '../browser/script.ts'
import type { ServedCode } from '../browser/served-code.ts'
import { watchChanges } from './changes.ts'
import { watchLoads } from './kit/base/loads.ts'
import { prepareTab } from './kit/base/tab.ts'
import { performSteps } from './kit/person/perform.ts'
import { serveTraffic, trafficPrelude, type Unanswered } from './kit/traffic/traffic.ts'
import {
  contextOptions,
  restoreDevice,
  restoreStoredData,
  restoreWorkers,
  workerPrelude,
} from './kit/world/world.ts'

/** What all runs of one command share. */
export interface Setup {
  browser: Browser
  input: BrowserInput
  origin: string
  /** The options from `--device` and `--storage-state`, which override the phone's. */
  options: BrowserContextOptions
  /** The phone kept a deep record, so each run keeps one too. */
  isDeep: boolean
  /** The first step that is part of the attempt. */
  firstCounted: number
  signals: (AbortSignal | undefined)[]
}

export interface RunOptions {
  plan: Plan
  intake: Intake
  code: ServedCode
  patienceMs: number
  /** Called while the page is still open. */
  atEnd?(page: Page, hasFailed: boolean): Promise<unknown>
}

export interface Run extends Played, Unanswered {
  reasons: Reason[]
  /** The requests with side effects, whether the recording or the real server answered them. */
  changing: string[]
}

const REPLY_MS = 2000

function isBlocked(page: Page): Promise<boolean> {
  const replied = page.evaluate('false').catch(() => false) as Promise<boolean>
  return Promise.race([replied, sleep(REPLY_MS, true, { ref: false })])
}

/** Plays a plan once, in a context of its own. */
export async function play(
  setup: Setup,
  { plan, intake, code, patienceMs, atEnd }: RunOptions,
): Promise<Run> {
  const { browser, input, origin, isDeep } = setup
  const { world, traffic, steps } = plan
  const { journal } = intake
  const lines: Line[] = []
  const stepTimes: number[] = []
  const unsubscribe = journal.subscribe((added) => lines.push(...added))
  const context = await openContext(browser, input, {
    ...contextOptions(world),
    ...setup.options,
    baseURL: origin,
  })
  try {
    const page = await context.newPage()
    const failedLoads = watchLoads(page, origin)
    const changing = watchChanges(context, origin)
    const tab = prepareTab(page, origin, builtPath('assets/replay'))
    // Order matters: the route that is added last is tried first, and scripts run in the order that they are added.
    const workerProbe = readFileSync(builtPath('assets/worker.js'), 'utf8')
    const workerCode = [traffic ? trafficPrelude(tab, traffic) : '', workerProbe, workerPrelude(tab, world)]
    await code.route(context, intake, isDeep ? workerCode.join(';') : undefined)
    const unanswered = traffic ? await serveTraffic(tab, traffic) : { passedOn: [], unsent: [] }
    await restoreStoredData(tab, world)
    const collect = await attachProbe(context, intake, { isDeep })
    await restoreDevice(tab, world)
    if (!isDeep) await restoreWorkers(tab, world)
    await slowDown(page, input)

    let isOver = false
    function onStep(): void {
      // No step may run once the run has been cut short, least of all against the real server.
      if (isOver) throw new Error('the replay has ended.')
      stepTimes.push(journal.now())
    }
    const thrown = await thrownBy(
      performSteps(tab, steps, { patienceMs, onStep }),
      input.timeout,
      setup.signals,
    )
    isOver = true
    const isStuck = !!thrown && !setup.signals.some((signal) => signal?.aborted) && (await isBlocked(page))
    const reasons = await collect()
    const until = journal.now()
    await atEnd?.(page, !!thrown && !isStuck)
    const since = stepTimes[setup.firstCounted] ?? until
    return {
      ...unanswered,
      reasons,
      changing: [...changing].map((name) => intake.masker.text(name)),
      failedLoads: [...new Set(failedLoads.map(({ url, how }) => failureName(url, how)))],
      observed: observe(withoutSuperseded(lines), intake.bodyOf, { stepTimes, since, until }),
      failure: isStuck
        ? `The page froze after step ${stepTimes.length}, and did not recover.`
        : thrown && gistOf(thrown.error),
      isComplete:
        reasons.length === 0 &&
        !lines.some(({ kind, name }) => kind === 'gap' || (kind === 'deep' && name === 'lost')),
    }
  } finally {
    unsubscribe()
    await context.close()
  }
}

import { existsSync, readFileSync } from 'node:fs'
import { Worker } from 'node:worker_threads'
import { builtPath } from '../assets.ts'
import { digest } from './digest.ts'
import type { Plan } from './plan.ts'
import type { ServedScript } from './units.ts'

export interface Job {
  id: number
  script: ServedScript
  root: string
  build: string
}

export type Outcome = { id: number } & ({ plan: Plan } | { failure: string })

const ENTRY = builtPath('plan-thread.js')
const IDLE_MS = 30_000

/** The entry file names its chunks by content hash, so it changes whenever the instrumenting code does. */
export function buildName(): string {
  return existsSync(ENTRY) ? digest(readFileSync(ENTRY)) : 'source'
}

/** Plans in a worker thread, which exits when idle. There is no such thread when Tapline runs from its source. */
export function createThreadPlanner(root: string, build: string) {
  if (!existsSync(ENTRY)) return undefined
  const waiting = new Map<number, (outcome: Outcome) => void>()
  let thread: Worker | undefined
  let idleTimer: NodeJS.Timeout | undefined
  let jobs = 0

  function start(): Worker {
    const started = new Worker(ENTRY, { execArgv: [] })
    started.on('message', (outcome: Outcome) => waiting.get(outcome.id)?.(outcome))
    started.on('error', ({ message }) => {
      thread = undefined
      for (const [id, settle] of waiting) settle({ id, failure: message })
    })
    return started
  }

  function stopWhenIdle(): void {
    thread?.unref()
    idleTimer = setTimeout(() => {
      void thread?.terminate()
      thread = undefined
    }, IDLE_MS).unref()
  }

  return async (script: ServedScript): Promise<Plan> => {
    const job: Job = { id: ++jobs, script, root, build }
    clearTimeout(idleTimer)
    thread ??= start()
    thread.ref()
    thread.postMessage(job)
    const outcome = await new Promise<Outcome>((resolve) => waiting.set(job.id, resolve))
    waiting.delete(job.id)
    if (waiting.size === 0) stopWhenIdle()
    if ('failure' in outcome) throw new Error(outcome.failure)
    return outcome.plan
  }
}

/** Tracks which trace the running code belongs to, and ends this process's runs when the process fails or exits. */
import { AsyncLocalStorage } from 'node:async_hooks'
import { basename } from 'node:path'
import { maskArguments } from '../store/masking.ts'
import { startRunRecorder } from './recorder.ts'
import { openRun, type Scope } from './scope.ts'
import { readSettings } from './settings.ts'
import type { TraceOptions } from './types.ts'
import { type Uncaught, watchUncaught } from './uncaught.ts'

export const storage = new AsyncLocalStorage<Scope>()

const liveRuns = new Set<Scope>()
let implicit: { scope: Scope; exit(code: number): void } | undefined
let lastUncaught: Uncaught | undefined
let isWatching = false

function onUncaught(uncaught: Uncaught): void {
  lastUncaught = uncaught
  const scope = storage.getStore() ?? implicit?.scope
  scope?.recordError(uncaught.error, uncaught.name)
}

function onExit(code: number): void {
  const fatal = code === 0 ? undefined : lastUncaught
  for (const run of liveRuns) {
    if (fatal) {
      run.recordError(fatal.error, fatal.name)
      run.markFailed()
    }
    if (run === implicit?.scope) implicit.exit(code)
    run.abandon()
  }
}

export function beginRun(name: string, options: TraceOptions): Scope {
  const settings = readSettings(options)
  // The process survived any earlier uncaught error, so that error must not be blamed if this run is cut short.
  lastUncaught = undefined
  if (!isWatching) {
    isWatching = true
    watchUncaught(onUncaught)
    process.on('exit', onExit)
  }
  const { version: node, platform, argv } = process
  const recorder = startRunRecorder({
    name: process.env.TAPLINE_RUN_NAME || name || basename(argv[1] ?? 'agent'),
    settings,
    describe: (masker) => ({
      node,
      platform,
      cwd: process.cwd(),
      argv: maskArguments(argv.slice(1), masker),
    }),
  })
  return openRun(
    recorder,
    settings,
    (run, isLive) => void (isLive ? liveRuns.add(run) : liveRuns.delete(run)),
  )
}

/** Returns undefined outside any `trace`, unless `TAPLINE_IMPLICIT_RUN` makes the whole process one run. */
export function currentScope(): Scope | undefined {
  const known = storage.getStore() ?? implicit?.scope
  if (known || !/^(1|true)$/i.test(process.env.TAPLINE_IMPLICIT_RUN ?? '')) return known
  const scope = beginRun('', {})
  const release = scope.lifetime.hold()
  implicit = {
    scope,
    exit(code) {
      if (code !== 0) scope.markFailed()
      release()
    },
  }
  return scope
}

export function throwIfStopped(scope: Scope | undefined): void {
  scope?.guards.signal.throwIfAborted()
}

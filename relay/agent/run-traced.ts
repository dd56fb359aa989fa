import { beginRun, storage, throwIfStopped } from './current.ts'
import type { Scope } from './scope.ts'
import { checkSettings } from './settings.ts'
import { followStream } from './streams.ts'
import type { RunContext, TraceOptions } from './types.ts'

/** How long a stopped run gets to clean up before `trace` stops waiting and rejects. */
const GRACE_MS = 1000

function openTrace(name: string, options: TraceOptions): Scope {
  const outer = storage.getStore()
  throwIfStopped(outer)
  return outer && !outer.lifetime.isEnded()
    ? outer.nest(name, checkSettings(options))
    : beginRun(name, options)
}

export async function runTraced<T>(
  name: string,
  fn: (run: RunContext) => T,
  options: TraceOptions,
): Promise<Awaited<T>> {
  if (typeof name !== 'string' || typeof fn !== 'function')
    throw new TypeError('Call it as trace(name, fn, options).')
  const scope = openTrace(name, options)
  const { signal } = scope.guards
  const releases = [scope.guards.keepAwake(), scope.lifetime.hold()]
  let timer: NodeJS.Timeout | undefined
  let giveUp = (): void => {}
  const abandoned = new Promise<never>((_resolve, reject) => {
    giveUp = () => (timer = setTimeout(reject, GRACE_MS))
  })
  signal.addEventListener('abort', giveUp)
  try {
    const result = await Promise.race([storage.run(scope, fn, { id: scope.id, signal }), abandoned])
    // The agent, or its framework, may have swallowed the guardrail's error.
    signal.throwIfAborted()
    followStream(result, scope)
    return result
  } catch (thrown) {
    const error = signal.aborted ? signal.reason : thrown
    scope.fail(error)
    throw error
  } finally {
    signal.removeEventListener('abort', giveUp)
    clearTimeout(timer)
    for (const release of releases) release()
    if (signal.aborted) scope.abandon()
  }
}

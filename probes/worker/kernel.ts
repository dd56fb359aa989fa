import { callSite } from '../core/call-site.ts'
import type { Clock } from '../core/clock.ts'
import type { Outbox } from '../core/outbox.ts'
import { patchMethod } from '../core/patch.ts'
import type { Log } from '../core/probe.ts'
import { createRecorder } from '../core/recorder.ts'
import { doNothing } from '../core/text.ts'
import type { Json, WireEvent } from '../core/wire.ts'
import type { RecordingKernel } from '../web/kernel.ts'
import type { PageLink } from './page-link.ts'

const clock: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, ms)
    return () => clearTimeout(timer)
  },
  soon: (callback) => void Promise.resolve().then(callback),
}

export function createWorkerKernel(
  link: PageLink,
  repairStack: (stack: string) => string,
): { kernel: RecordingKernel; log: Log } {
  const { settings } = link
  const isPaused = (): boolean => false
  const add: Outbox['add'] = (_kind, serialise) => {
    const event: WireEvent = JSON.parse(serialise(0))
    if (event.stack) event.stack = repairStack(event.stack)
    link.send({ event })
  }
  const recorder = createRecorder({
    platform: { clock, describe: (value) => (value instanceof URL ? String(value) : undefined) },
    outbox: { add } as Outbox,
    settings,
    salt: '',
    isPaused,
    onQueued: doNothing,
  })
  const { guard, capture, record } = recorder
  let requests = 0

  function copy(given: Record<string, unknown> = {}): Record<string, Json> {
    const fields: Record<string, Json> = {}
    for (const key of Object.keys(given)) if (given[key] !== undefined) fields[key] = capture(given[key])
    return fields
  }

  const beginRequest: RecordingKernel['beginRequest'] = (type, fields) => {
    const request = ++requests
    link.send({ request, type, fields: copy(fields) })
    return {
      recordedId: () => request,
      update: (more) => link.send({ request, fields: copy(more) }),
      finish: (more) => link.send({ request, fields: copy(more), isFinished: true }),
    }
  }

  const log: Log = (name, data, options) => {
    const stack = callSite(log)
    guard(() => record('probe', String(name), data, { hypothesis: options?.hypothesis, stack }))()
  }

  const patch: RecordingKernel['patch'] = (owner, method, observer) =>
    patchMethod(owner, method, observer, guard)
  return {
    kernel: { ...recorder, settings, clock, isPaused, wasPausedAt: isPaused, beginRequest, patch },
    log,
  }
}

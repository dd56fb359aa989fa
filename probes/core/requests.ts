import type { Probe } from './probe.ts'
import type { Json } from './wire.ts'

/** A request that the app has begun. */
export interface OpenRequest {
  /** Adds what has become known, such as the status, without ending the request. */
  update(fields: Record<string, unknown>): void
  finish(fields?: Record<string, unknown>): void
}

export type BeginRequest = (type: string, fields: Record<string, unknown>) => OpenRequest

/** After this long a request is recorded as it stands, so that a hang is in the evidence while it lasts. */
const SLOW_MS = 3000

/**
 * Records one event for each request, placed at its start. One that is still open when the page leaves, the person
 * answers or it turns slow is recorded as `unfinished`, and again with the same `id` if it does finish.
 */
export function trackRequests(probe: Probe): BeginRequest {
  const unrecorded = new Set<() => void>()
  let nextId = 1
  probe.onFlush(() => {
    for (const recordOpen of unrecorded) recordOpen()
  })

  return (type, fields) => {
    const t = probe.clock.now()
    const data: Record<string, Json> = { id: nextId++ }
    let respondedAt = 0
    let isFinished = false

    function update(more: Record<string, unknown> = {}): void {
      if (more.status) respondedAt = respondedAt || probe.clock.now()
      for (const key of Object.keys(more)) if (more[key] !== undefined) data[key] = probe.capture(more[key])
    }

    function emit(extra?: Record<string, Json>): void {
      unrecorded.delete(recordOpen)
      cancelTimer()
      const now = probe.clock.now()
      probe.emit('network', type, Object.assign({}, data, { ms: (respondedAt || now) - t }, extra), {
        t,
        ms: now - t,
      })
    }

    const recordOpen = (): void => emit({ unfinished: true })
    const cancelTimer = probe.clock.after(SLOW_MS, probe.guard(recordOpen))
    unrecorded.add(recordOpen)
    update(fields)

    return {
      update,
      finish(more) {
        if (isFinished) return
        isFinished = true
        update(more)
        emit()
      },
    }
  }
}

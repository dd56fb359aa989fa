import type { Platform } from './platform.ts'

/** A long poll: one request at a time, which the relay holds until the view changes. */
export interface SyncPoll {
  /** Does nothing if a poll is already open. */
  start(): void
  stop(): void
}

interface PollOptions {
  timeoutMs: number
  writeRequest(): string
  /** Called with the reply, or with undefined on a failure or a time-out. Not called after `stop`. */
  onEnd(text?: string): void
}

export function createSyncPoll(
  { clock, transport }: Pick<Platform, 'clock' | 'transport'>,
  { timeoutMs, writeRequest, onEnd }: PollOptions,
): SyncPoll {
  let current: { cancelTimeout(): void; abort(): void } | undefined

  function stop(): void {
    const stopping = current
    current = undefined
    stopping?.cancelTimeout()
    stopping?.abort()
  }

  function start(): void {
    if (current) return
    function finish(text?: string): void {
      if (current !== poll) return
      stop()
      onEnd(text)
    }
    const poll = {
      cancelTimeout: clock.after(timeoutMs, finish),
      abort: transport.post(writeRequest(), finish, true),
    }
    current = poll
  }

  return { start, stop }
}

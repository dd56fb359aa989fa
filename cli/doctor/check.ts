import type { Exposure, Target } from '../../relay/config.ts'
import type { Refused } from '../../relay/proxy/notes.ts'
import type { TunnelStatus } from '../../relay/tunnel/status.ts'

/** What the checks know about this project. */
export interface Situation {
  cwd: string
  env: NodeJS.ProcessEnv
  /** The dev server and the servers listed with `--map`. */
  target?: Target
  mapped: Target[]
  exposure: Exposure
  /** The relay was started and not stopped, yet it does not answer. */
  isRelayLost?: boolean
  logFile?: string
  /** Set while the relay is running. */
  relay?: {
    devicePort: number
    health: { path: string; nonce: string }
    tunnel: TunnelStatus
    refusals: Refused[]
    /** Some device has a page open. */
    hasPhone: boolean
  }
}

export interface Finding {
  /** After a `warn`, the main debugging loop still works. A `skip` could not be checked, or does not apply. */
  state: 'ok' | 'warn' | 'fail' | 'skip'
  message: string
  /** What to do about it. */
  hint?: string
}

/** A check may also throw a `TaplineError`, which counts as a failure with that message and hint. */
export type Check = (situation: Situation) => Finding | undefined | Promise<Finding | undefined>

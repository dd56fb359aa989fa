import { DEFAULT_SETTINGS, type Settings } from '../probes/core/wire.ts'
import { UsageError } from './errors.ts'

const MIB = 1024 * 1024
const HOUR_S = 3600

/** Each limit's environment variable and default. */
const LIMITS = {
  stringBytes: ['TAPLINE_MAX_STRING_BYTES', DEFAULT_SETTINGS.stringBytes],
  depth: ['TAPLINE_MAX_DEPTH', DEFAULT_SETTINGS.depth],
  eventBytes: ['TAPLINE_MAX_EVENT_BYTES', DEFAULT_SETTINGS.eventBytes],
  queueEvents: ['TAPLINE_MAX_QUEUE_EVENTS', DEFAULT_SETTINGS.queueEvents],
  queueBytes: ['TAPLINE_MAX_QUEUE_BYTES', DEFAULT_SETTINGS.queueBytes],
  storedBytes: ['TAPLINE_MAX_STORED_BYTES', DEFAULT_SETTINGS.storedBytes],
  deepBytes: ['TAPLINE_MAX_DEEP_BYTES', DEFAULT_SETTINGS.deepBytes],
  requestBytes: ['TAPLINE_MAX_REQUEST_BYTES', MIB],
  requestEvents: ['TAPLINE_MAX_REQUEST_EVENTS', 10_000],
  conversationBytes: ['TAPLINE_MAX_CONVERSATION_BYTES', 16 * MIB],
  nesting: ['TAPLINE_MAX_NESTING', 100],
  recordingBytes: ['TAPLINE_MAX_RECORDING_BYTES', 1024 * MIB],
  idleSeconds: ['TAPLINE_IDLE_SECONDS', 2 * HOUR_S],
  idleCheckpointSeconds: ['TAPLINE_IDLE_CHECKPOINT_SECONDS', 24 * HOUR_S],
  viewerIdleSeconds: ['TAPLINE_VIEWER_IDLE_SECONDS', 600],
} as const

export type Limits = Record<keyof typeof LIMITS, number>

export function readLimits(env: NodeJS.ProcessEnv = process.env): Limits {
  const entries = Object.entries(LIMITS).map(([limit, [variable, fallback]]) => {
    const text = env[variable]?.trim()
    if (text && !/^[1-9]\d*$/.test(text)) {
      throw new UsageError(
        'bad_limit',
        `${variable} is ${JSON.stringify(text)}, which is not a whole number above zero.`,
        `Set it to a number such as ${fallback}, or unset it.`,
      )
    }
    return [limit, text ? Number(text) : fallback]
  })
  return Object.fromEntries(entries)
}

/** The settings that are sent to probes. */
export function settingsOf(
  limits: Limits,
  { mask, maskKeys }: Pick<Settings, 'mask' | 'maskKeys'>,
): Settings {
  const { stringBytes, depth, eventBytes, queueEvents, queueBytes, storedBytes, deepBytes } = limits
  return { stringBytes, depth, eventBytes, queueEvents, queueBytes, storedBytes, deepBytes, mask, maskKeys }
}

export function limitVariable(limit: keyof Limits): string {
  return LIMITS[limit][0]
}

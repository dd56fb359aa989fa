import type { AnyFunction } from './patch.ts'

const CALL_SITE_FRAMES = 6
/**
 * Extra frames to keep when the probe's own are on top. In a worker they have the app's URL, so the filter misses them.
 */
const OWN_FRAMES = 4

/** The stack of whoever called `entry`. Engines without `captureStackTrace` leave our own frames on top. */
export function callSite(entry: AnyFunction, frames = CALL_SITE_FRAMES): string {
  const holder: { stack?: string } = {}
  const engine = Error as { captureStackTrace?: (holder: object, entry: AnyFunction) => void }
  engine.captureStackTrace?.(holder, entry)
  return String(holder.stack || new Error().stack)
    .split('\n')
    .filter((frame) => !frame.includes('/__tapline/'))
    .slice(0, holder.stack ? frames : frames + OWN_FRAMES)
    .join('\n')
}

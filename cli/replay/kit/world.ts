import type { BrowserContextOptions } from '@playwright/test'
import type { World } from '../../../probes/core/replay/world.ts'
import type { Stage } from './stage.ts'

/** What must be set as a context is made. */
export function contextOptions({ viewport, hasTouch }: World): BrowserContextOptions {
  return { viewport, hasTouch, isMobile: hasTouch, serviceWorkers: 'block' }
}

/** Its scripts run before the probe's, so the probe sees the data as stored earlier. */
export async function restoreStoredData(_stage: Stage, _world: World): Promise<void> {}

/** Its scripts run after the probe's, which so keeps the real clock and built-ins. */
export async function restoreDevice(_stage: Stage, _world: World): Promise<void> {}

/** Code to run in each worker before the app's first line. */
export function workerPrelude(_stage: Stage, _world: World): string {
  return ''
}

import type { ProbeModule } from '../core/kernel.ts'
import { connectionModule } from './connection.ts'
import { gesturesModule } from './gestures/gestures.ts'
import { validationModule } from './gestures/validation.ts'
import { pageSpeedModule } from './perf/page-speed.ts'
import { scrollingModule } from './scrolling.ts'
import { viewportModule } from './viewport.ts'

/** The recorders that every page and frame runs, but that need not start before the app's first line. */
export const LATER_RECORDERS: ProbeModule[] = [
  viewportModule,
  connectionModule,
  scrollingModule,
  gesturesModule,
  validationModule,
  pageSpeedModule,
]

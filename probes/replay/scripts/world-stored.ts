/** Gives each page the Web Storage and cookies that it found on the phone. It runs before Tapline's probe. */
import type { StoredScript } from '../../core/replay/world.ts'
import { arrive } from '../world/progress.ts'
import { blockAreas, putItems } from '../world/stored.ts'

declare const given: StoredScript

// Unlike `location.origin`, `window.origin` is the app's origin in a blank frame, and is not in a sandboxed frame.
if (window.origin === given.origin) putItems(arrive(given)?.load?.items ?? [])
blockAreas(given.blocked)

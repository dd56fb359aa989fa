/** Gives each page the Web Storage and cookies that it found on the phone. It runs before Tapline's probe. */
import type { StoredScript } from '../../core/replay/world.ts'
import { arrive } from '../world/progress.ts'
import { blockAreas, putItems } from '../world/stored.ts'

declare const given: StoredScript

// Unlike `location.origin`, this is also the app's in a blank frame, and is not in a sandboxed one.
if (window.origin === given.origin) putItems(arrive(given)?.load?.items ?? [])
blockAreas(given.blocked)

import type { Kernel, ProbeModule } from '../core/kernel.ts'
import type { Call, ResultObserver } from '../core/patch.ts'
import type { Json } from '../core/wire.ts'
import { createApiPrivacy } from './api-privacy.ts'
import { appStack, CALLBACKS, type Ending, followCall, isInstance, namesOf, tryPatch } from './host-calls.ts'
import { REQUEST_METHODS } from './network.ts'
import { orUndefined } from './platform.ts'
import { SOCKET_CALLS } from './sockets.ts'
import type { Host, Surroundings, Untyped } from './vendors.ts'

/**
 * APIs that are not recorded here: listeners, storage (it is in the deep record),
 * pure functions, and uni-app's additions.
 */
const LEFT_ALONE =
  /^(on|off)[A-Z]|Storage|^(nextTick|canIUse|constructor|create(App|Page|Component|Plugin|SubpackageApp))$|[bB]ase64/
/** These APIs are called all the time and seldom matter, so a call is only counted, unless it fails. */
const NOISY =
  /^(create|report|hide|vibrate|setNavigationBar|setBackground|setTabBar|loadFontFace|pageScrollTo|stopPullDown)|^show(Loading|NavigationBar|TabBar|ShareMenu)|TabBarBadge$|^get(System|Window|Device|AppBase|Account|Env|Menu|Launch|Enter|ExtConfig|NetworkType|Performance)|Manager$|^cloud\.(init|database)$/
/** These take no callbacks. */
const SYNCHRONOUS = /Sync$|^create|Manager$|^get(Window|Device|AppBase)Info$|^cloud\.(init|database)$/
const NAMESPACES = ['cloud', 'ap']
/** After this many calls of one API within `COUNT_MS`, further calls are only counted. */
const MOST_IN_FULL = 10
const COUNT_MS = 5000
const MOST_FAILURES = 3

/** Returns an argument in the form in which it is recorded. */
function withoutCallbacks(options: unknown): unknown {
  if (isInstance(options)) return '[Component]'
  // Options are plain objects, but may come from another realm, so check the length of the prototype chain.
  const prototype = typeof options === 'object' && options && Object.getPrototypeOf(options)
  if (!prototype || Object.getPrototypeOf(prototype)) return options
  const fields = Object.getOwnPropertyNames(options).filter((key) => !CALLBACKS.some((name) => name === key))
  const copy = {}
  // Copy by descriptor, so that none of the app's getters runs.
  for (const key of fields)
    Object.defineProperty(copy, key, Object.getOwnPropertyDescriptor(options, key) as object)
  return copy
}

/** Douyin's typings declare no promises, but a newer base library may have them. */
function makesPromises({ platform, own }: Surroundings): boolean {
  if (platform !== 'douyin') return true
  const result = orUndefined(() => own.getStorageInfo({}))
  result?.then?.(Boolean, Boolean)
  return !!result?.then
}

function observeApis(kernel: Kernel, surroundings: Surroundings): void {
  const privacy = createApiPrivacy(kernel)
  const hasPromises = makesPromises(surroundings)
  /** The calls of each API since the counts were last recorded. */
  let tallies = new Map<string, { calls: number; failures: number; folded: number }>()

  function recordCounts(): void {
    const counts: Record<string, number> = {}
    tallies.forEach(({ folded }, api) => {
      if (folded > 0) counts[api] = folded
    })
    tallies = new Map()
    if (Object.keys(counts).length > 0) kernel.emit('api', 'counted', { counts })
  }

  function outcomeOf(api: string, ending: Ending, value: unknown): Record<string, Json> {
    if (ending === 'fail' || ending === 'threw') return { error: kernel.capture(value ?? null) }
    if (ending === 'returned' && value === undefined && !SYNCHRONOUS.test(api)) return { unseen: true }
    return { result: privacy.result(api, value ?? null) }
  }

  function observe(api: string, call: Call): ResultObserver | undefined {
    if (kernel.isPaused()) return undefined
    if (tallies.size === 0) kernel.clock.after(COUNT_MS, kernel.guard(recordCounts))
    const tally = tallies.get(api) || { calls: 0, failures: 0, folded: 0 }
    tallies.set(api, tally)
    const given = call.args
    function argsOf(): Json | undefined {
      const args = given.map(withoutCallbacks)
      return args.length > 0 ? privacy.args(api, args.length > 1 ? args : args[0]) : undefined
    }
    const mayAddCallbacks = !hasPromises && !SYNCHRONOUS.test(api)

    if (++tally.calls > MOST_IN_FULL || NOISY.test(api)) {
      tally.folded++
      const t = kernel.clock.now()
      return followCall(kernel, call, mayAddCallbacks, (ending, value) => {
        if ((ending === 'fail' || ending === 'threw') && ++tally.failures <= MOST_FAILURES)
          kernel.emit('api', api, { args: argsOf() as Json, ...outcomeOf(api, ending, value) }, { t })
      })
    }
    const open = kernel.beginRequest(api, { args: argsOf() }, { kind: 'api', stack: appStack(call) })
    return followCall(kernel, call, mayAddCallbacks, (ending, value) =>
      open.finish(outcomeOf(api, ending, value)),
    )
  }

  function watchAll(owner: Host, prefix: string): string[] {
    const isRecordedHere = (name: string): boolean =>
      /^[a-z]/.test(name) &&
      !LEFT_ALONE.test(name) &&
      !SOCKET_CALLS.test(name) &&
      !REQUEST_METHODS[prefix + name]
    return namesOf(owner)
      .filter(isRecordedHere)
      .filter((name) => !tryPatch(kernel, owner, name, (call) => observe(prefix + name, call)))
  }

  const { host } = surroundings
  const refused = watchAll(host, '')
  for (const name of NAMESPACES) {
    const owner: Untyped = orUndefined(() => host[name])
    if (owner) refused.push(...watchAll(owner, `${name}.`))
  }
  if (refused.length > 0) {
    const subject = refused.length > 3 ? `(${refused.length} of them)` : refused.join(', ')
    kernel.record('blind', 'host calls', { subject, why: 'the host does not let them be watched' })
  }
  kernel.onFlush(recordCounts)
}

/** Records the app's calls to its host, such as `login` and `requestPayment`, in callback, promise or synchronous form. */
export function apiModule(surroundings: Surroundings): ProbeModule {
  return { records: ['api'], start: (kernel) => observeApis(kernel, surroundings) }
}

/** A mini program's call trace. Its code cannot be instrumented, so only the functions that it registers are traced. */
import type { CallBatch, Registration } from '../core/calls-wire.ts'
import type { Kernel } from '../core/kernel.ts'
import type { AnyFunction, Call, ResultObserver } from '../core/patch.ts'
import type { Json } from '../core/wire.ts'
import { sendBatches } from '../web/calls/batches.ts'
import { createSketcher } from '../web/calls/sketch.ts'
import { type Counted, type DescribedCall, nothingGathered, type Trace } from '../web/calls/trace.ts'
import { isInstance } from './host-calls.ts'
import { GESTURES, TYPING } from './taps.ts'
import { withoutTyped } from './typed-texts.ts'
import type { Untyped } from './vendors.ts'

/** Observes one call of a function. */
export type Traced = (name: string, method: AnyFunction, call: Call) => ResultObserver | undefined

export interface MethodTrace {
  register(where: Pick<Registration, 'stack' | 'path'>): Traced
  /** Call this when the person acts. It ends the batch, and resets each method's limit on described calls. */
  beginAnew(): void
}

interface Method extends Counted {
  /** The number of the tap that `kept`, the count of described calls, refers to. */
  tap: number
  kept: number
}

/** Limits on described calls for each method and tap. After `ordinary`, only a call that stands out is described. */
const KEPT = { ordinary: 12, inAll: 16 }
const SLOW_MS = 50
const MAX_UNSETTLED = 200
/** Matches an async function or its compiled form. Its promise can safely be replaced, since nothing else holds it. */
const IS_ASYNC = /^async\b|^[^{]*\{[^{]*(asyncToGenerator|__awaiter)/

export function sourceOf(method: AnyFunction): string {
  return Function.prototype.toString.call(method)
}

/** The host's name for a page or component. `instance` may also be Vue's. */
export function pathOf(instance: Untyped): string | undefined {
  const { is, route, __route__ } = instance?.$scope || instance || {}
  return [is, route, __route__].find((path) => typeof path === 'string')
}

export function isOwnCard(instance: Untyped): boolean {
  return /tapline-probe/.test(pathOf(instance) || '')
}

/** Reduces an event to a few fields. The others are numerous, and may reveal what was typed. */
function briefly(value: Untyped, isSecret: boolean): unknown {
  if (isInstance(value)) return '[Component]'
  if (!value?.currentTarget || typeof value.type !== 'string') return value
  if (isSecret) return '[Event]'
  const { type, currentTarget, detail } = value
  const parts: Untyped = { dataset: currentTarget.dataset }
  if (!GESTURES.test(type) && (!TYPING.test(type) || type === 'change')) parts.detail = detail
  for (const key of Object.keys(parts))
    if (parts[key] === undefined || (Object(parts[key]) === parts[key] && !Object.keys(parts[key]).length))
      delete parts[key]
  return { type, ...parts }
}

/** Keys the arguments by parameter name, so that masking can recognise secrets. */
function namedArguments(source: string, args: unknown[], isSecret: boolean): object {
  const [, list = '', single = list] = /^[^(=]*\(([\w$,\s]*)[)=]|^([\w$]+)\s*=>/.exec(source) || []
  const names = single.split(',')
  const named: Record<string, unknown> = {}
  args.forEach((value, index) => {
    named[names[index]?.trim() || `argument ${index + 1}`] = briefly(value, isSecret)
  })
  return named
}

function eventOf([event]: Untyped[]): string | undefined {
  const type = event?.currentTarget && event.type
  if (typeof type !== 'string') return undefined
  // Typing has no line in a mini program, so label the call, or it would look like part of the last tap.
  return TYPING.test(type) && !GESTURES.test(type) ? `a field’s ${type}` : type.slice(0, 40)
}

export function startMethodTrace(kernel: Kernel, mayBeSecret: () => boolean): MethodTrace {
  const { clock, deep } = kernel
  // Unwrap Vue's Proxy, because Vue would track a read through it.
  const { sketch, isOdd, isPromise } = createSketcher({ targetOf: (value: Untyped) => value.__v_raw })
  const registrations: Registration[] = []
  const unsettled = new Set<DescribedCall>()
  let gathered = nothingGathered()
  let current: { call: DescribedCall; isKept: boolean } | undefined
  let steps = 0
  let tap = 0

  const source: Pick<Trace, 'take' | 'onDescribed'> = {
    take(withUnsettled) {
      if (withUnsettled)
        unsettled.forEach(
          (call) => void gather().calls.push({ ...call, waiting: { ms: clock.now() - call.t } }),
        )
      const taken = gathered
      gathered = nothingGathered()
      return taken
    },
  }
  const send = sendBatches(source, kernel, (event) => {
    function body(): Json {
      const batch = event.body?.() as unknown as CallBatch
      for (const call of batch.calls)
        for (const part of ['args', 'returned'] as const)
          if (call[part] !== undefined) call[part] = withoutTyped(call[part] as Json)
      const keys = new Set([...batch.counts, ...batch.calls.map(({ site }) => site)].map(([key]) => key))
      return { ...batch, registrations: registrations.filter(({ key }) => keys.has(key)) } as unknown as Json
    }
    deep.add({ ...event, body })
  })

  function gather(): typeof gathered {
    gathered.since ||= clock.now()
    return gathered
  }

  function follow(method: Method, name: string, code: string, observedCall: Call): ResultObserver {
    if (method.count++ === 0) gather().ran.push(method)
    if (method.tap !== tap) Object.assign(method, { tap, kept: 0 })
    const { args } = observedCall
    const outer = current
    const isSecret = mayBeSecret()
    const call: DescribedCall = {
      id: ++steps,
      parent: outer?.call.id,
      site: method.site,
      t: clock.now(),
      name,
      isSecret,
    }
    const frame = { call, isKept: method.kept < KEPT.ordinary }
    if (!outer) call.event = eventOf(args)
    if (frame.isKept) {
      method.kept++
      call.args = sketch(namedArguments(code, args, isSecret))
    }

    function settle(outcome: 'returned' | 'threw', value: unknown): void {
      unsettled.delete(call)
      call.ms = clock.now() - call.t
      const standsOut = outcome === 'threw' || isOdd(value) || call.ms >= SLOW_MS
      if (!frame.isKept && !(standsOut && method.kept++ < KEPT.inAll)) return
      if (!deep.isRecording()) return
      if (outer && standsOut) outer.isKept = true
      if (!call.args)
        Object.assign(call, { args: sketch(namedArguments(code, args, isSecret)), isLate: true })
      call[outcome] = sketch(value)
      call.end = ++steps
      gather().calls.push(call)
      source.onDescribed?.()
    }

    observedCall.onThrow = (error) => {
      current = outer
      settle('threw', error)
    }
    current = frame
    return (result) => {
      current = outer
      if (!frame.isKept || !isPromise(result) || !IS_ASYNC.test(code)) return settle('returned', result)
      call.isAsync = true
      if (unsettled.size < MAX_UNSETTLED) unsettled.add(call)
      // Observing a promise handles its rejection, so return a derived promise whose rejection is still unhandled.
      return result.then(
        (value) => {
          kernel.guard(settle)('returned', value)
          return value
        },
        (error) => {
          kernel.guard(settle)('threw', error)
          throw error
        },
      )
    }
  }

  function beginAnew(): void {
    send()
    tap++
  }
  kernel.onView((_view, isNewCard) => isNewCard && beginAnew())
  kernel.onFlush(() => send(true))

  return {
    beginAnew,
    register(where) {
      const registration: Registration = { key: String(registrations.length), names: [], ...where }
      const methods = new Map<string, Method>()
      registrations.push(registration)
      return (name, original, call) => {
        // A keypad may have a method for each digit, whose name would reveal the PIN.
        if (!deep.isRecording() || (/\d/.test(name) && mayBeSecret())) return undefined
        registration.path ||= pathOf(call.receiver)
        if (!methods.has(name))
          methods.set(name, {
            site: [registration.key, registration.names.push(name) - 1],
            count: 0,
            tap,
            kept: 0,
          })
        return follow(methods.get(name) as Method, name, sourceOf(original), call)
      }
    },
  }
}

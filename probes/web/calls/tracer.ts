/**
 * The hooks that traced code calls. They run twice for every call that the app makes, so most calls only add to a
 * count. A few calls of each function get a `Frame`, which times the call and copies its values.
 */
import { BY_PERSON, type SiteId, TRACER } from '../../core/calls-wire.ts'
import { read } from '../../core/capture.ts'
import type { Clock } from '../../core/clock.ts'
import type { Json } from '../../core/wire.ts'
import { announceLog } from '../log-sites.ts'
import { browserValues } from './browser-values.ts'
import { createSketcher } from './sketch.ts'
import { blameStall, SLOW_MS, type Timed } from './stalls.ts'
import { type Counted, type DescribedCall, nothingGathered, type Trace } from './trace.ts'

export interface TracerOptions {
  global: object
  clock: Clock
  isRecording(): boolean
  describe(value: object): Json | undefined
  /** Whether the person is entering a password or the like just now. */
  isSecretMoment(): boolean
}

/** Limits on copying values, in the units of `Sketcher.cost`. A call with one number as its argument costs 5. */
const BUDGET = { perTask: 200, perTap: 600, allPerTap: 30000, firstCallsPerTap: 80000 }
const ODD_PER_TAP = 4
const CATCHES_PER_TAP = 40
const MAX_UNSETTLED = 200
/** A task shorter than this is short. A gap shorter than this may be the one between two microtasks. */
const SHORT_MS = 2

export function startTracer({ global, clock, isRecording, describe, isSecretMoment }: TracerOptions): Trace {
  const sketcher = createSketcher(browserValues(global, describe))
  const { isOdd } = sketcher
  const sketch = (value: unknown): Json => asOwnWork(() => sketcher.sketch(value))
  const elapsed = performance.now.bind(performance)
  const { then } = Promise.prototype
  const scripts: Record<string, Fn[]> = Object.create(null)
  const unsettled = new Set<Frame>()
  let lastKey = ''
  let lastScript: Fn[] = []
  let gathered = nothingGathered()
  let steps = 0
  let tap = { startCost: 0, catches: 0 }
  let task: Task | undefined
  let taskEndedAt = -Infinity
  let current: Frame | undefined
  /** The calls that an error has unwound. They get the error's value once a `catch` or the window reports it. */
  let unwound: Frame[] = []
  let isOwnWork = false

  /** One unbroken run of the app's code. `beginTask` decides when it ends. */
  interface Task {
    t: number
    startedAt: number
    ran: Fn[]
    isOn: boolean
    isSecret: boolean
  }

  /** One of the app's functions. A call that is only counted uses this object in place of a `Frame` of its own. */
  class Fn implements Counted, Timed {
    wants = false
    count = 0
    task: unknown = undefined
    tap: unknown = undefined
    /** `inTask`, `timed` and `ms` cover only the current `task`. */
    inTask = 0
    timed = 0
    ms = 0
    /** The budget that the function has spent since `tap`, and the total at which it stops for this task. */
    spent = 0
    limit = 0
    odd = 0
    thrown: Json | undefined = undefined
    late: Frame | undefined = undefined
    site: SiteId
    constructor(site: SiteId) {
      this.site = site
    }
    throwing(error: unknown): void {
      if (this.odd < ODD_PER_TAP) this.thrown = sketch(error)
    }
    /** Returns true if the traced function should now hand over its arguments. */
    out(result: unknown): boolean {
      if ((result !== this && !isOdd(result)) || this.odd >= ODD_PER_TAP) return false
      const frame = new Frame(this, false, false)
      frame.startedAt = undefined
      frame.thrown = this.thrown
      this.thrown = undefined
      this.late = frame
      return frame.out(result === this ? frame : result)
    }
    args(values: object, name: string): void {
      this.late?.args(values, name)
    }
  }

  class Frame {
    call: DescribedCall
    startedAt: number | undefined = elapsed()
    /** The call that was running when this one began or was resumed. */
    outer = current
    parent = current
    isKept: boolean
    thrown: Json | undefined = undefined
    waitingSince = 0
    waitSite: number | undefined = undefined
    fn: Fn
    wants: boolean
    constructor(fn: Fn, wants: boolean, isAsync: boolean) {
      const { t, startedAt, isSecret } = task || beginTask()
      this.fn = fn
      this.isKept = this.wants = wants
      this.call = {
        id: ++steps,
        parent: current?.call.id,
        site: fn.site,
        t: t + (this.startedAt as number) - startedAt,
        event: current ? undefined : eventType(),
        isAsync: isAsync || undefined,
        isSecret,
      }
      current = this
    }
    charged(value: unknown): Json {
      const before = sketcher.cost++
      const copy = sketch(value)
      this.fn.spent += sketcher.cost - before
      return copy
    }
    args(values: object, name: string): void {
      this.call.name = name
      this.call.args = this.charged(values)
    }
    throwing(error: unknown): void {
      this.thrown = sketch(error)
      if (this.call.isAsync) explain(error)
    }
    leave(): void {
      if (!this.waitingSince) current = this.outer
      this.beginWaiting()
    }
    beginWaiting(): void {
      this.waitingSince = elapsed()
      if (unsettled.size < MAX_UNSETTLED) unsettled.add(this)
    }
    wait<Value>(value: Value, site: number): Value {
      this.waitSite = site
      this.leave()
      return value
    }
    go<Value>(value: Value): Value {
      // A call that has finished has no `waitSite`.
      if (!this.waitingSince || this.waitSite === undefined) return value
      this.call.isSecret ||= (task || beginTask()).isSecret
      this.waitingSince = 0
      this.outer = current
      current = this
      return value
    }
    out(result: unknown): boolean {
      if (!this.waitingSince) current = this.outer
      if (!this.call.isAsync || !sketcher.isPromise(result)) return this.settle(result)
      this.waitSite = undefined
      this.beginWaiting()
      const onRejected = (error: unknown): void => {
        this.throwing(error)
        this.settle(this)
      }
      // The engine is about to handle this promise too, so no rejection is hidden.
      then.call(result, (value) => void this.settle(value), onRejected)
      return false
    }
    settle(result: unknown): boolean {
      const { call, fn } = this
      const hasThrown = result === this
      if (call.isAsync) unsettled.delete(this)
      if (this.startedAt !== undefined) call.ms = elapsed() - this.startedAt
      if (call.ms !== undefined && !call.isAsync) {
        fn.timed++
        fn.ms += call.ms
      }
      // If an outer call returns normally while an error was unwinding, a library must have caught the error.
      if (unwound.length > 0 && (unwound[0] as Frame).call.id > call.id !== hasThrown) unwound = []
      const standsOut = hasThrown || isOdd(result) || (!call.isAsync && (call.ms as number) >= SLOW_MS)
      if (standsOut && !this.isKept && fn.odd++ < ODD_PER_TAP) this.isKept = true
      if (!this.isKept || (call.isAsync && !isRecording())) return false

      call.end = ++steps
      if (hasThrown) call.threw = this.thrown ?? null
      else call.returned = this.charged(result)
      if (call.threw === null) unwound.push(this)
      if (this.parent && standsOut) this.parent.isKept = true
      if (call.isAsync) call.isSecret ||= (task || beginTask()).isSecret
      asOwnWork(() => gather().calls.push(call))
      call.isLate = !this.wants || undefined
      return !this.wants
    }
  }

  /** Takes the place of a `Frame` while nothing is being recorded. */
  const ignored = { wants: false, out: () => false, throwing() {}, leave() {}, wait: same, go: same }

  /** The app may have wrapped a built-in that the tracer uses. Tracing that wrapper would recurse forever. */
  function asOwnWork<Result>(work: () => Result): Result {
    const wasOwnWork = isOwnWork
    isOwnWork = true
    try {
      return work()
    } finally {
      isOwnWork = wasOwnWork
    }
  }

  function eventType(): string | undefined {
    const event = read(global, 'event')
    return event instanceof Event ? event.type : undefined
  }

  function gather(): typeof gathered {
    gathered.since ||= task?.t ?? clock.now()
    return gathered
  }

  function beginTask(): Task {
    const isOn = isRecording()
    const begun = { t: clock.now(), startedAt: elapsed(), ran: [], isOn, isSecret: isOn && isSecretMoment() }
    task = begun
    const isByPerson = BY_PERSON.test(eventType() || '')
    if (isByPerson) trace.handledAt = begun.t
    // A timer costs more than most short tasks do. It is needed only if all the microtasks that follow must be included.
    if (isByPerson || begun.isSecret || begun.startedAt - taskEndedAt < SHORT_MS) endByTimer(begun)
    else endByMicrotask(begun)
    return begun
  }

  function endByTimer(begun: Task): void {
    clock.after(0, () => task === begun && endTask())
  }

  function endByMicrotask(begun: Task): void {
    clock.soon(() => {
      if (task !== begun) return
      // A slow task may be the start of a freeze, and the browser reports an uncaught error only after the microtasks.
      if (elapsed() - begun.startedAt >= SHORT_MS || unwound.length > 0) endByTimer(begun)
      else endTask()
    })
  }

  function endTask(): void {
    if (!task) return
    const { t, startedAt, ran } = task
    taskEndedAt = elapsed()
    const ms = taskEndedAt - startedAt
    task = undefined
    unwound = []
    const functions = blameStall(ran, ms)
    if (functions) gather().stalls.push({ t, ms, functions })
    if (gathered.calls.length + gathered.catches.length + gathered.stalls.length > 0) trace.onDescribed?.()
  }

  function fnOf(key: string, site: number): Fn {
    if (key !== lastKey) {
      lastKey = key
      scripts[key] ||= []
      lastScript = scripts[key]
    }
    lastScript[site] ||= new Fn([key, site])
    return lastScript[site]
  }

  /** Sets a function's budget at its first call in a task. Returns false if nothing is being recorded. */
  function joinTask(fn: Fn): boolean {
    return asOwnWork(() => addToTask(fn))
  }

  function addToTask(fn: Fn): boolean {
    const { isOn, ran } = task || beginTask()
    if (!isOn) return false
    const isFirst = fn.tap !== tap
    if (isFirst) Object.assign(fn, { tap, spent: 0, odd: 0 })
    const spentByAll = sketcher.cost - tap.startCost
    fn.limit = Math.min(fn.spent + BUDGET.perTask, BUDGET.perTap)
    if (spentByAll > BUDGET.allPerTap) fn.limit = isFirst && spentByAll < BUDGET.firstCallsPerTap ? 1 : 0
    fn.task = task
    fn.inTask = fn.timed = fn.ms = 0
    ran.push(fn)
    return true
  }

  function count(fn: Fn): void {
    fn.inTask++
    if (fn.count++ === 0) noteFirstCall(fn)
  }

  function noteFirstCall(fn: Fn): void {
    asOwnWork(() => gather().ran.push(fn))
  }

  function enter(key: string, site: number, isAsync?: 1): Fn | Frame | typeof ignored {
    if (isOwnWork) return ignored
    const fn = fnOf(key, site)
    const isFirst = !task || fn.task !== task
    if (isFirst && !joinTask(fn)) return ignored
    count(fn)
    const wants = fn.spent < fn.limit
    // A first call is timed even with no budget left, so that a freeze always has its outermost function.
    if (!wants && !isFirst && !isAsync) return fn
    // Charged before the result is known. Otherwise every level of a recursion would be described.
    if (wants) fn.spent++
    return new Frame(fn, wants, !!isAsync)
  }

  function explain(error: unknown): void {
    for (const { call } of unwound) call.threw = sketch(error)
    unwound = []
  }

  function caught(key: string, site: number, error: unknown, within?: Partial<Frame>): void {
    if (isOwnWork) return
    within?.go?.(undefined)
    if (within?.thrown) within.thrown = undefined
    const { isOn, isSecret } = task || beginTask()
    if (!isOn) return
    explain(error)
    if (isSecret || tap.catches++ >= CATCHES_PER_TAP) return
    if (current) current.isKept = true
    gather().catches.push({
      id: ++steps,
      parent: current?.call.id,
      site: [key, site],
      t: clock.now(),
      error: sketch(error),
      stack: sketcher.stackOf(error),
    })
  }

  const trace: Trace = {
    handledAt: 0,
    endTask,
    explain,
    renew() {
      endTask()
      tap = { startCost: sketcher.cost, catches: 0 }
    },
    forget() {
      for (const fn of trace.take().ran) fn.count = 0
      gather().loaded = Object.keys(scripts)
    },
    take(withUnsettled) {
      endTask()
      if (withUnsettled) {
        unsettled.forEach(({ call, waitingSince, waitSite }) => {
          gather().calls.push({ ...call, waiting: { site: waitSite, ms: elapsed() - waitingSince } })
        })
      }
      const taken = gathered
      gathered = nothingGathered()
      return taken
    },
  }

  const hooks = {
    caught,
    logs: announceLog,
    loaded(key: string) {
      scripts[key] ||= []
      gather().loaded.push(key)
    },
    ran(key: string, site: number) {
      if (isOwnWork) return
      const fn = fnOf(key, site)
      if ((task && fn.task === task) || joinTask(fn)) count(fn)
    },
  }
  Object.defineProperty(global, TRACER, { value: Object.assign(enter, hooks), configurable: true })
  return trace
}

function same<Value>(value: Value): Value {
  return value
}

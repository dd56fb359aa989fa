/**
 * Capturing a stack is the most expensive part of recording a console call. Traced code announces each call's
 * site just before the call, so the frame can be cached for later calls from that site.
 */
import { callSite } from '../core/call-site.ts'
import { read } from '../core/capture.ts'
import type { AnyFunction } from '../core/patch.ts'

/** The cache expires quickly, since after a hot update the same code may run under a new URL. */
const KEPT_MS = 1000
/** V8 puts the receiver's class before a method's name. That can differ between calls, so such a frame is not cached. */
const NAMES_CLASS = /^\s+at (?!Object\.)[^(/]*\./

let observed: object | undefined
const ownMethods: Record<string, unknown> = {}
let announced: string | undefined
const frames = new Map<string, string>()
let framesSince = 0

/** Call this once the console is patched. */
export function expectAnnouncements(console: object, methods: string[]): void {
  observed = console
  for (const method of methods) ownMethods[method] = read(console, method)
}

/**
 * Traced code passes a console call's last argument through this function. The announcement is ignored unless
 * the call goes directly to the probe's wrapper.
 */
export function announceLog<Value>(site: string, console: unknown, method: string, last: Value): Value {
  const isDirect = observed && console === observed && read(observed, method) === ownMethods[method]
  announced = isDirect ? site : undefined
  return last
}

/** Returns the stack of a console call, or only its first frame if that is cached. */
export function logSite(wrapper: AnyFunction, now: number): string {
  if (Math.abs(now - framesSince) > KEPT_MS) {
    frames.clear()
    framesSince = now
  }
  const known = announced && frames.get(announced)
  if (known) return known
  const stack = callSite(wrapper)
  const frame = /^.*:\d+:\d+\)?$/m.exec(stack)
  if (announced && frame && !NAMES_CLASS.test(frame[0])) frames.set(announced, frame[0])
  return stack
}

/**
 * Call this after recording. A Proxy trap may log while a value is copied, and that unobserved call would
 * leave its announcement behind.
 */
export function forgetAnnouncement(): void {
  announced = undefined
}

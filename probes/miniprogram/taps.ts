import type { Kernel } from '../core/kernel.ts'
import { MASKED_KEY, trackTypedSecrets } from '../core/typed-secrets.ts'
import { type Heard, noteTyping, secretKeypadTap } from './secrets.ts'
import { noteSecretKey } from './typed-texts.ts'

export const GESTURES = /^(tap|long(press|tap)|touch(start|end|cancel)|submit)$/i
export const TYPING = /^(input|change|blur|confirm|submit)$/
/** How long an app may take to act on a key. */
const KEY_MS = 500

export interface Taps {
  /** Call this when an event reaches a handler. */
  hear(heard: Heard): void
  /** Call this when a method gets an argument that is not an event. It may be the digit of a key that was just pressed. */
  noteArgument(value: unknown): void
  /** Whether the values of a call that begins now may be pieces of a secret. */
  mayBeSecret(): boolean
}

/**
 * Records taps, and tells the masker what is typed or entered on a keypad.
 * `onTap` is called before the tap is recorded.
 */
export function createTaps(kernel: Kernel, route: () => string, onTap: () => void): Taps {
  const secrets = trackTypedSecrets(kernel)
  const { clock, masker } = kernel
  let lastGesture = ''
  let pressType = ''
  let secretUntil = 0
  let isKeyUnknown = false

  function hear(given: Heard): void {
    const heard = { ...given, dataset: given.dataset || {} }
    const { event, handler, dataset, hints } = heard
    const { type, timeStamp, currentTarget, target = currentTarget, detail } = event
    if (/^tapline-/.test(target.id)) return
    if (TYPING.test(type)) {
      noteTyping(secrets, route(), heard)
      // Any field may be a password, and its first letters are too short to be recognised later.
      if (type === 'input' || hints?.length === 0) secretUntil = clock.now() + KEY_MS
    }
    // Record a tap once, although it bubbles through several handlers, and a handler may pass it on.
    if (!GESTURES.test(type) || lastGesture === type + timeStamp) return
    lastGesture = type + timeStamp
    onTap()
    const onKeypad = secretKeypadTap(route(), heard)
    isKeyUnknown = !!onKeypad && !onKeypad.key
    secretUntil = onKeypad ? clock.now() + KEY_MS : 0
    if (onKeypad) {
      noteSecretKey()
      // An app may listen to several events of one press, so count only the event type that was seen first.
      pressType ||= type
      if (onKeypad.key && type === pressType) secrets.press(onKeypad.key)
      kernel.record('touch', type, { selector: 'keypad', label: MASKED_KEY })
      return
    }
    const { x, y, pageX = x, pageY = y } = detail || {}
    const { id } = currentTarget
    kernel.record('touch', type, {
      selector: id ? `#${id}` : `${handler}()`,
      handler,
      dataset,
      ...(pageX !== undefined && { x: pageX, y: pageY }),
    })
  }

  return {
    hear,
    noteArgument(value) {
      if (!isKeyUnknown || typeof value === 'object' || !/^\d$/.test(String(value))) return
      isKeyUnknown = false
      if (clock.now() < secretUntil) secrets.press(String(value))
    },
    mayBeSecret: () => clock.now() < secretUntil || masker.isEntering(),
  }
}

import type { Kernel } from '../../core/kernel.ts'
import { targetOf } from '../dom/elements.ts'
import { listen } from '../dom/rewrites.ts'
import { valueShownIn } from '../screen/private.ts'
import { isBlocked, note, signsOf } from './notes.ts'

interface NavigateEvent extends Event {
  navigationType: string
  userInitiated: boolean
  hashChange: boolean
  destination: { sameDocument: boolean }
}

const AT_REST_MS = 150
/** Scrolling continues for a moment after the wheel has stopped. */
const WHEEL_MS = 500
const SECRET_QUESTION = /pass|pin\b|code|secret|token|key|card|cv[cv]|otp|密码|验证码/i

/** Records where each scroll comes to rest. */
export function recordScrolls(kernel: Kernel): void {
  const { clock } = kernel
  const moving = new Map<Element | undefined, { from: number; to: number; x: number; y: number }>()
  let wheeledAt = 0
  let cancel: (() => void) | undefined

  function rest(): void {
    cancel?.()
    moving.forEach(({ from, to, x, y }, element) => {
      const target = element && signsOf(kernel, element)
      note(kernel, 'scrolled', { target, x, y, tookMs: to - from, byWheel: wheeledAt > from - WHEEL_MS }, to)
    })
    moving.clear()
  }

  listen(kernel, window, 'scroll', (event) => {
    const element = targetOf(event)
    if (!kernel.deep.isRecording() || (element ? isBlocked(element) : event.target !== document)) return
    const { scrollLeft = pageXOffset, scrollTop = pageYOffset } = element || {}
    const to = clock.now()
    const from = moving.get(element)?.from || to
    moving.set(element, { from, to, x: Math.round(scrollLeft), y: Math.round(scrollTop) })
    cancel?.()
    cancel = clock.after(AT_REST_MS, kernel.guard(rest))
  })
  listen(kernel, window, 'wheel', () => {
    wheeledAt = clock.now()
  })
  listen(kernel, window, 'touchstart pointerdown', rest)
  kernel.onFlush(rest)
}

/** Records what is needed to tell the person's own navigations from those that the app made. */
export function recordTravel(kernel: Kernel): void {
  const { navigation } = window as { navigation?: EventTarget }
  note(kernel, 'page', { hearsLeaving: !!navigation, hasReferrer: !!document.referrer })
  // The browser's own buttons and address bar fire this event only for a navigation within the same document.
  listen<NavigateEvent>(kernel, navigation, 'navigate', (event) => {
    const { navigationType, userInitiated, hashChange, destination } = event
    const isByApp = navigationType === 'traverse' ? !userInitiated : !destination.sameDocument || hashChange
    if (isByApp && !(hashChange && userInitiated)) note(kernel, 'app leaves')
  })
  for (const method of ['back', 'forward', 'go'])
    kernel.patch(History.prototype, method, () => note(kernel, 'app leaves'))
  // A history entry with the same URL, such as a dialog's, leaves no `navigation` line.
  listen(kernel, window, 'popstate', (event) => event.isTrusted && note(kernel, 'popstate'))
  listen(kernel, window, 'resize', () => note(kernel, 'resized', { height: innerHeight }))
}

export function recordAnswers(kernel: Kernel): void {
  for (const dialog of ['confirm', 'prompt']) {
    kernel.patch(window, dialog, ({ args: [question] }) => {
      const t = kernel.clock.now()
      return (answer: boolean | string | null) => {
        const isSecret =
          typeof answer === 'string' &&
          (typeof question !== 'string' ||
            SECRET_QUESTION.test(question) ||
            kernel.masker.text(answer) !== answer ||
            valueShownIn(document.body, answer) !== answer)
        note(kernel, 'answered', isSecret ? {} : { answer: answer ?? false }, t)
      }
    })
  }
}

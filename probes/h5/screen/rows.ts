import type { Kernel } from '../../core/kernel.ts'
import { createPieceHider, maskShown } from '../../core/screen/shown-secrets.ts'
import { keepTexts } from '../../core/screen/texts.ts'
import type { ScreenItem } from '../../core/screen-wire.ts'
import type { Json } from '../../core/wire.ts'
import { listen } from '../../web/listen.ts'
import { targetOf } from '../dom/elements.ts'
import { createEpisodes } from './changes.ts'
import { type Look, startLooking } from './looker.ts'
import type { Sight } from './scan.ts'
import { nameUnreadParts } from './unread-parts.ts'

/** Changes form one row until the screen has been still for `QUIET_MS`, or they have lasted `LONGEST_EPISODE_MS`. */
const QUIET_MS = 900
const LONGEST_EPISODE_MS = 3000
const PROMPTED_MS = 700
/** How long an app has to react to a tap, before the tap is reported as having changed nothing. */
const UNANSWERED_MS = 600
/** An app may react when the finger comes down, up to this long before the tap completes. */
const PRESS_MS = 300
/** A page is given this long to draw something as it loads. */
const BLANK_MS = 1500
const SPINNING_MS = 500
const PRESSABLE = 'button,[role=button],[onclick],input[type=button]'
const WAITING_WORDS = /^(loading|加载中|正在加载)[^a-z]{0,4}$/i

/** Records what the person saw change, as `screen` events. */
export function startRows(kernel: Kernel): void {
  const { clock, deep, masker } = kernel
  const episodes = createEpisodes()
  const texts = keepTexts(kernel)
  const hidePieces = createPieceHider(masker)
  const nameIfUnread = nameUnreadParts(kernel)
  let actedAt = 0
  let tappedAt = 0
  /** The earliest tap on a button that has had no visible effect so far. */
  let idleTap: { t: number; pressedAt: number } | undefined
  /** When the text last changed, or may have changed unseen. */
  let textChangedAt = 0
  let blankSince = 0
  let isBlankTold = false
  let spinningSince = 0
  let isPaused = !deep.isRecording()
  let cancelEnd = (): void => {}

  function tell(name: string, t: number, data: object, ms?: number): void {
    const mask = (_key: string, value: unknown): unknown =>
      typeof value === 'string' ? maskShown(masker, value) : value
    const masked = (): Json => JSON.parse(JSON.stringify(data, mask))
    deep.add({ kind: 'screen', name, t, ms, bytes: 1000, data: masked })
  }

  function tellChanges(): void {
    const told = episodes.end()
    if (!told) return
    const followsTap = told.t <= tappedAt && tappedAt <= told.shownAt + PRESS_MS
    const t = followsTap ? tappedAt + 1 : told.t
    tell('changed', t, told.change, told.shownAt > t ? told.shownAt - t : undefined)
  }

  function hasChangedSince(t: number): boolean {
    return Math.max(looker.changedAt(), textChangedAt) >= t
  }

  function tellIdleTap(): void {
    const tap = idleTap
    idleTap = undefined
    if (!tap || clock.now() - tap.t < UNANSWERED_MS || hasChangedSince(tap.pressedAt)) return
    // Read the screen again, because no observer fires when a script changes a field's value or a style sheet.
    looker.lookNow()
    if (!hasChangedSince(tap.pressedAt)) tell('unchanged', tap.t, { ms: clock.now() - tap.t })
  }

  function endEpisode(): void {
    cancelEnd()
    if (!deep.isRecording()) return
    looker.catchUp()
    tellIdleTap()
    tellChanges()
    if (blankSince && !isBlankTold && performance.now() > BLANK_MS) tellBlank()
    else if (blankSince && !isBlankTold) endIn(BLANK_MS)
  }

  function tellBlank(): void {
    isBlankTold = true
    tell('blank', blankSince, {})
  }

  function endIn(ms: number): void {
    cancelEnd()
    cancelEnd = clock.after(ms, kernel.guard(endEpisode))
  }

  /** Starts afresh after a pause, since nothing is known about what was shown during it, or for how long. */
  function resume(screen: Sight[]): void {
    isPaused = false
    texts.forgetLast()
    episodes.startFrom(screen)
    idleTap = undefined
    blankSince = spinningSince = 0
  }

  function beginPause(): void {
    endEpisode()
    texts.send()
    isPaused = true
  }

  function lookIfResumed(): void {
    if (!deep.isRecording()) isPaused = true
    else if (isPaused) looker.lookNow()
  }

  function see({ screen, mayMissText, t, unwatchedMs, isScrolled }: Look): void {
    hidePieces(screen, isScrolled)
    if (isPaused) resume(screen)
    const items = screen.map(({ role, text }): ScreenItem => [role, text])
    if (texts.add(items, t)) textChangedAt = t
    if (mayMissText) textChangedAt = clock.now()
    episodes.see(screen, t, {
      isPrompted: t >= actedAt && t - actedAt < PROMPTED_MS,
      isScrolled,
      unwatchedMs,
    })
    blankSince = screen.length > 0 ? 0 : blankSince || t
    isBlankTold &&= !!blankSince
    spinningSince = screen.some(isWaitingSign) ? spinningSince || t : 0
    screen.forEach(nameIfUnread)
    const span = episodes.span()
    if (span?.[1] === t || blankSince === t)
      endIn(Math.min(QUIET_MS, (span?.[0] ?? t) + LONGEST_EPISODE_MS - t))
  }

  const looker = startLooking(kernel, see)
  listen(kernel, window, 'pointerdown keydown', (event) => {
    if (!targetOf(event)) return
    if (event.type === 'pointerdown' && deep.isRecording()) {
      // Report earlier changes first, so that they are not mistaken for the tap's effect.
      looker.catchUp()
      tellChanges()
      episodes.noteAct()
      if (idleTap && clock.now() - tappedAt >= UNANSWERED_MS) tellIdleTap()
    }
    actedAt = clock.now()
  })
  listen(kernel, window, 'pointerup click', (event) => {
    const target = event.isTrusted ? targetOf(event) : undefined
    if (target) tappedAt = clock.now()
    const button = event.type === 'click' ? target?.closest<HTMLButtonElement>(PRESSABLE) : undefined
    const sendsForm = button?.form && button.type === 'submit'
    if (!button || sendsForm || !deep.isRecording()) return
    if (!idleTap || hasChangedSince(idleTap.pressedAt)) idleTap = { t: tappedAt, pressedAt: actedAt }
    endIn(QUIET_MS)
  })
  // These events change the screen without changing any element.
  listen(kernel, window, 'scroll toggle pagehide', () => {
    idleTap = undefined
  })
  kernel.onPause((paused) => (paused ? beginPause() : lookIfResumed()))
  // A view may turn the deep record off or on.
  kernel.onView(lookIfResumed)
  kernel.onFlush(() => {
    looker.lookNow()
    endEpisode()
    texts.send()
    const isAnswer = !!kernel.currentCard() && !document.hidden
    if (blankSince && !isBlankTold && isAnswer) tellBlank()
    const ms = clock.now() - spinningSince
    if (spinningSince && ms >= SPINNING_MS) tell('spinning', clock.now(), { ms })
  })
}

function isWaitingSign({ role, text }: Sight): boolean {
  return role === 'spinner' || WAITING_WORDS.test(text)
}

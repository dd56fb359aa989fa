import type { Kernel } from '../../core/kernel.ts'
import type { ScreenItem } from '../../core/screen-wire.ts'
import { listen } from '../../web/listen.ts'
import { targetOf } from '../dom/elements.ts'
import { createEpisodes } from './changes.ts'
import { type Look, startLooking } from './looker.ts'
import type { Sight } from './scan.ts'
import { keepTexts } from './texts.ts'

/** Changes belong together until the screen has been still for this long, or they have gone on for the second. */
const QUIET_MS = 900
const LONGEST_EPISODE_MS = 3000
const PROMPTED_MS = 700
/** A page is given this long to draw something as it loads. */
const BLANK_MS = 1500
const SPINNING_MS = 500
const PRESSABLE = 'button,[role=button],[onclick],input[type=button]'
const WAITING_WORDS = /^(loading|加载中|正在加载)[^a-z]{0,4}$/i
const UNFILMED: Record<string, string> = {
  canvas: 'what it draws is not recorded',
  video: 'its picture is not recorded',
}

/** Tells, as `screen` events, what the person saw change. */
export function startRows(kernel: Kernel): void {
  const { clock, deep, masker } = kernel
  const episodes = createEpisodes()
  const texts = keepTexts(kernel)
  const toldBlind = new Set<string>()
  let actedAt = 0
  /** A tap on a button after which nothing has changed so far. */
  let idleTapAt = 0
  let blankSince = 0
  let isBlankTold = false
  let spinningSince = 0
  let cancelEnd = (): void => {}

  function tell(name: string, t: number, data: object, ms?: number): void {
    deep.add({ kind: 'screen', name, t, ms, bytes: 1000, data: () => kernel.capture(data) })
  }

  function endEpisode(): void {
    cancelEnd()
    const told = episodes.end()
    if (told) tell('changed', told.t, told.change, told.ms)
    else if (idleTapAt && looker.changedAt() < actedAt)
      tell('unchanged', idleTapAt, { ms: clock.now() - idleTapAt })
    idleTapAt = 0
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

  function see({ screen, t, isScrolled }: Look): void {
    // The pieces of a secret are known as such only now.
    if (masker.isEntering())
      for (const sight of screen)
        sight.text = sight.text
          .split(' ')
          .map((word) => masker.text(word))
          .join(' ')
    texts.add(
      screen.map(({ role, text }): ScreenItem => [role, text]),
      t,
    )
    episodes.see(screen, t, { isPrompted: t - actedAt < PROMPTED_MS, isScrolled })
    blankSince = screen.length > 0 ? 0 : blankSince || t
    isBlankTold &&= !!blankSince
    spinningSince = screen.some(isWaitingSign) ? spinningSince || t : 0
    screen.forEach(noteBlindSpot)
    const span = episodes.span()
    if (span?.[1] === t || blankSince === t)
      endIn(Math.min(QUIET_MS, (span?.[0] ?? t) + LONGEST_EPISODE_MS - t))
  }

  function noteBlindSpot({ role, element }: Sight): void {
    const why = UNFILMED[role]
    const subject = element.id ? `#${element.id}` : 'in the page'
    if (!why || toldBlind.has(role + subject) || toldBlind.size >= 5) return
    toldBlind.add(role + subject)
    kernel.record('blind', role, { subject, why })
  }

  const looker = startLooking(kernel, see)
  listen(kernel, window, 'pointerdown keydown', (event) => {
    if (!targetOf(event)) return
    if (event.type === 'pointerdown') endEpisode()
    actedAt = clock.now()
  })
  listen(kernel, window, 'click', (event) => {
    const button = targetOf(event)?.closest<HTMLButtonElement>(PRESSABLE)
    const sendsForm = button?.form && button.type === 'submit'
    if (!button || sendsForm || !event.isTrusted) return
    idleTapAt = clock.now()
    endIn(QUIET_MS)
  })
  // Neither changes an element, but both change the screen.
  listen(kernel, window, 'scroll toggle pagehide', () => {
    idleTapAt = 0
  })
  kernel.onFlush(() => {
    looker.catchUp()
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

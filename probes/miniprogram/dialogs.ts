import type { Words } from '../core/card-text.ts'
import { doNothing } from '../core/text.ts'
import { type Card, PHASE_RESULTS, type Result } from '../core/wire.ts'
import type { CardContext } from './card.ts'
import { numberSteps, sayIn } from './text.ts'

/** Long enough for a page's component to have attached. */
export const SETTLE_MS = 1000
/** Without a badge to tap, the person is asked once they have been idle for this long. */
const QUIET_MS = 10000
const MAX_QUIET_MS = 120000

export interface Dialogs {
  /**
   * Shows a dialog after `ms`, or by default after an idle period,
   * if there is a question and no card component to show it.
   */
  schedule(ms?: number): void
}

/** Presents a checkpoint in the host's own modal and action sheet. Dismissing either only postpones the question. */
export function createDialogs(
  { probe, relay, vendor, platform, language }: CardContext,
  hasComponent: () => boolean,
): Dialogs {
  const model = probe.card
  const say = sayIn(language)
  const buttons: [string, string] = [say('yes'), say('no')]
  let quietMs = QUIET_MS
  let cancel = doNothing
  let isShowing = false
  let hasToldOfBlock = false
  let shownAttempt = ''

  function schedule(ms?: number): void {
    const { card } = model.state
    const isNews = (relay.isBlocked && !hasToldOfBlock) || (card && card.attempt !== shownAttempt)
    cancel()
    if (isNews || card) cancel = probe.clock.after(ms || (isNews ? SETTLE_MS : quietMs), probe.guard(ask))
  }

  function closed(wasDismissed: boolean): void {
    isShowing = false
    quietMs = wasDismissed ? Math.min(quietMs * 2, MAX_QUIET_MS) : QUIET_MS
    schedule()
  }

  function ask(): void {
    const { card, words, started, sending } = model.state
    if (isShowing) return
    if (hasComponent()) {
      shownAttempt = card ? card.attempt : ''
      return
    }
    if (relay.isBlocked && !hasToldOfBlock) {
      isShowing = true
      hasToldOfBlock = true
      vendor.confirm(say('blocked'), say(platform), buttons, () => closed(false))
      return
    }
    if (!card || !words || sending) return
    isShowing = true
    shownAttempt = card.attempt
    if (started) askForResult(card, words)
    else askToStart(card, words)
  }

  /** `action` is undefined if the dialog was dismissed. */
  function finish(card: Card, action?: () => void): void {
    // The checkpoint may have ended, and another begun, while the dialog was up.
    if (action && model.state.card?.attempt === card.attempt) action()
    closed(!action)
  }

  function askToStart(card: Card, words: Words): void {
    const sent = (model.state.isDeep && model.state.words?.recordedDeep) || words.recorded
    const content = [...numberSteps(card.steps), say('askLater'), sent].join('\n')
    vendor.confirm(card.title, content, buttons, (yes) => finish(card, yes ? model.start : undefined))
  }

  function askForResult(card: Card, words: Words): void {
    const { prompt } = vendor
    const results: Result[] = [...PHASE_RESULTS[card.phase]]
    // "Not sure" needs a note, which not every host can ask for.
    if (prompt) results.push('inconclusive')
    results.push('autopilot')

    function takeNote(note: string | undefined): void {
      if (note?.trim()) finish(card, () => model.answer('inconclusive', note))
      else finish(card)
    }

    const items = results.map((result) => words[result])
    vendor.choose(items, (index) => {
      const result = results[index as number]
      if (!result) finish(card)
      else if (result === 'inconclusive') prompt?.(words.question, takeNote)
      else finish(card, () => model.answer(result))
    })
  }

  return { schedule }
}

import { doNothing } from '../core/text.ts'
import { PHASE_RESULTS, type Result } from '../core/wire.ts'
import { type Parts, sayIn } from './card.ts'

/** Long enough for a page's component to have attached. */
export const SETTLE_MS = 1000
/** With no badge to tap, the person is asked once they have been still for this long. */
const QUIET_MS = 10000
const MAX_QUIET_MS = 120000

export interface Dialogs {
  /** Asks after `ms`, or by default after a quiet spell, if there is something to ask and no component to do it. */
  schedule(ms?: number): void
}

/** The checkpoint in the host's own modal and action sheet. Dismissing either only puts the question off. */
export function createDialogs(
  { probe, relay, vendor, platform, language }: Parts,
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
      isShowing = hasToldOfBlock = true
      vendor.confirm(say('blocked'), say(platform), buttons, () => closed(false))
      return
    }
    if (!card || !words || sending) return
    isShowing = true
    shownAttempt = card.attempt
    // The checkpoint may have ended, and another begun, while the dialog was up.
    const finish = (action: (() => void) | undefined): void => {
      if (action && model.state.card?.attempt === card.attempt) action()
      closed(!action)
    }
    if (!started) {
      const steps = card.steps.map((step, index) => `${index + 1}. ${step}`)
      const content = steps.concat(say('askLater'), words.recorded).join('\n')
      vendor.confirm(card.title, content, buttons, (yes) => finish(yes ? model.start : undefined))
      return
    }
    const { prompt } = vendor
    const results = ([] as Result[]).concat(
      PHASE_RESULTS[card.phase],
      prompt ? 'inconclusive' : [],
      'autopilot',
    )
    vendor.choose(
      results.map((result) => words[result]),
      (index) => {
        const result = results[index as number]
        if (!prompt || result !== 'inconclusive') return finish(result && (() => model.answer(result)))
        prompt(words.question, (note) =>
          finish(note && note.trim() ? () => model.answer(result, note) : undefined),
        )
      },
    )
  }

  return { schedule }
}

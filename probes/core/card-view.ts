/** What the badge and the card show, and what each button does. A platform decides only how that is drawn. */
import { BADGE_TEXT, inLanguage } from './badge-text.ts'
import type { CardModel, CardState, Consent } from './card.ts'
import type { Words } from './card-text.ts'
import { type Card, type Enclosures, PHASE_RESULTS, type Result } from './wire.ts'

/** A card that shows a receipt collapses by itself after this long. */
export const RECEIPT_MS = 4000

/** Each state has a shape and a word as well as a colour. */
const SHAPES = { connecting: '◌', connected: '●', offline: '✕', ended: '■', paused: '‖', full: '!' }
export type BadgeState = keyof typeof SHAPES

export interface BadgeView {
  state: BadgeState
  shape: string
  text: string
  /** A checkpoint is waiting for an answer while the card is collapsed. */
  isAsking: boolean
}

export interface CardButton {
  name: keyof Words | 'allow' | 'deny'
  text: string
  look: 'primary' | 'solid' | 'plain'
  isResult: boolean
  press(): void
}

export type CardPart =
  | { type: 'heading' | 'hint' | 'question'; text: string }
  | { type: 'status'; text: string; isReceived: boolean }
  | { type: 'steps'; steps: string[] }
  | { type: 'buttons'; buttons: CardButton[] }
  | { type: 'note'; placeholder: string }
  /** Says what is recorded, and offers to pause it. */
  | { type: 'privacy'; text: string; pause: CardButton }

export interface CardView {
  label: string
  parts: CardPart[]
}

/** The platform's text field for a note. */
export interface NoteField {
  /** Returns the note's text. The field is cleared once the answer has been sent. */
  take(): string
  /** Returns what is attached to the note, such as screenshots, and clears it. */
  takeEnclosures?(): Enclosures
  /** Tells the person that this answer needs a note. */
  demand(): void
}

export function viewBadge(state: CardState, language: string): BadgeView {
  const shown = badgeStateOf(state)
  const isAsking = !!state.card && !state.open && !state.sending && !state.hasEnded
  const text = inLanguage(language, BADGE_TEXT[isAsking && shown === 'connected' ? 'todo' : shown])
  return { state: shown, shape: SHAPES[shown], text, isAsking }
}

function badgeStateOf({ link, paused, full, hasEnded }: CardState): BadgeState {
  if (hasEnded) return 'ended'
  if (paused) return 'paused'
  return full && link === 'connected' ? 'full' : link
}

/** Describes the open card. The view is empty until the relay has sent the card's words. */
export function viewCard(model: CardModel, note: NoteField): CardView {
  const { card, words, started, paused, sending, hasEnded, isDeep, consent } = model.state
  if (!words) return { label: 'Tapline', parts: [] }
  if (consent && !hasEnded) return { label: 'Tapline', parts: askConsent(consent) }
  const parts: CardPart[] = []
  if (hasEnded) {
    parts.push({ type: 'status', text: words.ended, isReceived: false })
    if (sending || !card) {
      parts.push({ type: 'hint', text: sending ? words.sendingEnded : words.endedHint })
      return { label: 'Tapline', parts }
    }
  }
  const status = statusOf(model.state)
  if (status)
    return {
      label: 'Tapline',
      parts: [{ type: 'status', text: words[status], isReceived: status === 'here' }],
    }

  const button = (name: keyof Words, look: CardButton['look'], press: () => void): CardButton => ({
    name,
    text: words[name],
    look,
    isResult: false,
    press,
  })
  const takeNote = (): string | undefined => note.take().trim() || undefined
  const noteField: CardPart = { type: 'note', placeholder: words.note }
  const pause = button(paused ? 'unpause' : 'pause', 'plain', () => model.setPaused(!paused))
  const privacy: CardPart = { type: 'privacy', text: (isDeep && words.recordedDeep) || words.recorded, pause }
  const releases: CardPart[] = isDeep && words.releases ? [{ type: 'hint', text: words.releases }] : []

  if (!card) {
    const report = button('report', 'primary', () => model.report(takeNote(), note.takeEnclosures?.()))
    return {
      label: 'Tapline',
      parts: [
        { type: 'heading', text: words.idle },
        noteField,
        ...releases,
        { type: 'buttons', buttons: [report] },
        privacy,
      ],
    }
  }

  function answer(result: Result): void {
    const written = takeNote()
    if (result === 'inconclusive' && !written) note.demand()
    else model.answer(result, written, note.takeEnclosures?.())
  }

  const answers = (results: readonly Result[], look: CardButton['look']): CardPart => ({
    type: 'buttons',
    buttons: results.map((result) => ({ ...button(result, look, () => answer(result)), isResult: true })),
  })

  parts.push(...describeTask(card))
  if (!started) {
    const start = button('start', 'primary', model.start)
    parts.push(...releases, { type: 'buttons', buttons: [start] }, { type: 'hint', text: words.startHint })
  }
  parts.push(
    { type: 'question', text: words.question },
    answers(PHASE_RESULTS[card.phase], started ? 'primary' : 'solid'),
    noteField,
    answers(['inconclusive', 'autopilot'], 'plain'),
    privacy,
  )
  return { label: `Tapline · ${words[card.phase]}`, parts }
}

function askConsent(consent: Consent): CardPart[] {
  const buttons = (['deny', 'allow'] as const).map(
    (name): CardButton => ({
      name,
      text: consent[name],
      look: 'solid',
      isResult: false,
      press: () => consent.answer(name === 'allow'),
    }),
  )
  return [
    { type: 'heading', text: consent.title },
    { type: 'hint', text: consent.detail },
    { type: 'buttons', buttons },
  ]
}

function describeTask({ title, reason, steps }: Card): CardPart[] {
  const parts: CardPart[] = [{ type: 'heading', text: title }]
  if (reason) parts.push({ type: 'hint', text: reason })
  parts.push({ type: 'steps', steps })
  return parts
}

function statusOf({ receipt, sending, link }: CardState): keyof Words | undefined {
  if (receipt || !sending) return receipt
  return link === 'offline' ? 'sendingOffline' : 'sending'
}

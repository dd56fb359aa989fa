import type { DeepWords, Words } from './card-text.ts'
import type { LinkState } from './link.ts'
import type { KeyValueStore } from './platform.ts'
import { parseJson } from './text.ts'
import type { Card, Enclosures, Result, View } from './wire.ts'

export type CardAction = 'seen' | 'started' | 'answer' | 'report' | 'attach'
export interface CardMessage extends Enclosures {
  attempt?: string
  recording?: string | undefined
  result?: Result
  note?: string | undefined
}
export type Receipt = 'here' | 'elsewhere' | 'cancelled'

/** A request for permission that the probe itself shows to the person. */
export interface Consent extends Record<'title' | 'detail' | 'allow' | 'deny', string> {
  answer(isAllowed: boolean): void
}

/** What the indicator and card show. Each platform draws it in its own way. */
export interface CardState {
  link: LinkState
  paused: boolean
  full?: boolean | undefined
  /** The relay has stopped, or has replaced this link. */
  hasEnded?: boolean | undefined
  recording?: string | undefined
  open?: boolean
  /** When the person last opened the card. */
  openedAt?: number
  card?: Card | undefined
  words?: (Words & Partial<DeepWords>) | undefined
  /** Taking part will send the deep record, so the card must tell the person that. */
  isDeep?: boolean
  started?: boolean
  /** An answer or a report is on its way, and the relay does not have it yet. */
  sending?: boolean
  receipt?: Receipt | undefined
  /** While this is set, the card shows only this request for permission. */
  consent?: Consent | undefined
}

export interface CardModel {
  state: CardState
  subscribe(listener: () => void): void
  toggle(): void
  start(): void
  answer(result: Result, note?: string, enclosures?: Enclosures): void
  /** Sends the "It just happened" report, which is offered when no checkpoint is open. */
  report(note?: string, enclosures?: Enclosures): void
  /** Adds screenshots to the last answer or report from this device. */
  attach(enclosures: Enclosures): void
  endLink(): void
  setPaused(paused: boolean): void
  /** Rereads the pause from storage, since another tab or frame of the app may have paused or resumed. */
  readPause(): void
  /** False on a device with new storage until the relay's first view arrives, since the person may have paused earlier. */
  isPauseKnown(): boolean
  setLink(link: LinkState, isDrained: boolean): void
  /** Returns true if the view holds a card that is new to this device. */
  setView(view: View): boolean
}

interface CardOptions {
  storage: KeyValueStore
  storageKey: string
  /** A stream that shows no card, such as a frame, must not overwrite the card state that its page has saved. */
  isShown: boolean
  now(): number
  send(action: CardAction, message: CardMessage): void
  beforePause(): void
  onPause(paused: boolean): void
}

/** The key names no session, so a pause outlasts the session. Only the person may end a pause. */
const PAUSE_KEY = 'tapline:paused'

export function createCardModel({
  storage,
  storageKey,
  isShown,
  now,
  send,
  beforePause,
  onPause,
}: CardOptions): CardModel {
  const listeners: (() => void)[] = []
  let isPauseKnown = !!storage.read(PAUSE_KEY)
  const state: CardState = { link: 'connecting', paused: storage.read(PAUSE_KEY) === 'true' }
  // The steps may span pages, so a reload brings the card back as the person left it.
  if (isShown) Object.assign(state, parseJson(storage.read(storageKey)))

  function show(change: Partial<CardState>): void {
    Object.assign(state, change)
    for (const listener of listeners) listener()
  }

  function update(change: Partial<CardState>): void {
    show(change)
    const { card, words, started, sending, open, hasEnded, recording } = state
    if (isShown)
      storage.write(
        storageKey,
        JSON.stringify({ card, words, started, sending, hasEnded, recording, open: card && open }),
      )
  }

  function showPaused(paused: boolean): void {
    if (paused === state.paused) return
    if (paused) beforePause()
    show({ paused })
    onPause(paused)
  }

  return {
    state,
    subscribe: (listener) => void listeners.push(listener),
    toggle: () => update({ open: !state.open, openedAt: now(), receipt: undefined }),
    start() {
      if (!state.card) return
      send('started', { attempt: state.card.attempt })
      update({ started: true, open: false })
    },
    answer(result, note, enclosures) {
      if (!state.card || state.sending) return
      send('answer', { attempt: state.card.attempt, recording: state.recording, result, note, ...enclosures })
      update({ sending: true, open: true })
    },
    report(note, enclosures) {
      if (state.card || state.sending) return
      send('report', { note, openedAt: state.openedAt, ...enclosures })
      update({ sending: true })
    },
    attach(enclosures) {
      send('attach', enclosures)
      update({ sending: true, receipt: undefined })
    },
    endLink: () => update({ hasEnded: true }),
    setPaused(paused) {
      isPauseKnown = true
      storage.write(PAUSE_KEY, String(paused))
      showPaused(paused)
    },
    readPause() {
      const stored = storage.read(PAUSE_KEY)
      if (stored) showPaused(stored === 'true')
    },
    isPauseKnown: () => isPauseKnown,
    setLink(link, isDrained) {
      // An empty queue means that the relay has the message. Either a report arrived, or the checkpoint is still open.
      if (link === 'connected' && isDrained && state.sending) {
        update({ link, sending: false, receipt: state.card ? undefined : 'here' })
      } else if (link !== state.link) show({ link })
    },
    setView({ card, ended, full, recording, isLast, words = state.words }) {
      const shown = state.card
      // Each recording numbers its attempts from one.
      const isSameRecording = (state.recording || recording) === recording
      const isNew = !!card && (shown?.attempt !== card.attempt || !isSameRecording)
      if (isNew) {
        send('seen', { attempt: card.attempt })
        update({ card, words, open: true, started: false, sending: false, receipt: undefined })
      } else if (shown && !card) {
        const how = ended?.attempt === shown.attempt ? ended.how : 'elsewhere'
        update({ card, sending: false, receipt: isSameRecording ? how : 'cancelled' })
      }
      update({ full, words, recording, hasEnded: isLast })
      return isNew
    },
  }
}

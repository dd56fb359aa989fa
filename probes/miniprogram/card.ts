import { BADGE_TEXT, inLanguage } from '../core/badge-text.ts'
import type { Words } from '../core/card-text.ts'
import type { Probe } from '../core/probe.ts'
import { PHASE_RESULTS, type Result } from '../core/wire.ts'
import type { Relay } from './relay.ts'
import { type Say, TEXT } from './text.ts'
import type { Host, PlatformName, Vendor } from './vendors.ts'

/** The card is a flat list, so that each dialect's template has nothing to decide. */
export interface Cell {
  id: string
  /** `field` is a text input, whose `text` is its placeholder. */
  look: 'label' | 'heading' | 'text' | 'soft' | 'bad' | 'field' | 'primary' | 'solid' | 'plain' | 'close'
  text: string
  value?: string
}

export interface CardView {
  state: 'connecting' | 'connected' | 'offline' | 'paused' | 'full'
  badge: string
  /** None while the card is folded. */
  cells: Cell[]
}

/** One for the whole app. The component on each page draws it. */
export interface SharedCard {
  view(): CardView
  tap(id: string): void
  type(id: string, text: string): void
}

export interface Parts {
  probe: Probe
  relay: Relay
  host: Host
  vendor: Vendor
  platform: PlatformName
  language: string
}

/** A tap on anything whose id starts so is not the app's, and is not recorded. */
const PREFIX = 'tapline-'
const SHAPES = { connecting: '◌', connected: '●', offline: '✕', paused: '‖', full: '!' }

export const sayIn =
  (language: string): Say =>
  (key) =>
    inLanguage(language, TEXT[key])

export function createCard(
  { probe, relay, host, vendor, platform, language }: Parts,
  redraw: () => void,
): SharedCard {
  const model = probe.card
  const { state } = model
  const say = sayIn(language)
  const typed: Record<string, string> = {}
  let actions: Record<string, (() => void) | undefined> = {}
  let cells: Cell[] = []
  let problem: 'note' | 'address' | undefined

  function add(look: Cell['look'], text: string | undefined, name?: string, action?: () => void): void {
    const id = PREFIX + (name || cells.length)
    if (text) cells.push({ id, look, text, value: typed[id] || '' })
    actions[id] = action
  }

  function take(name: string): string {
    const text = (typed[PREFIX + name] || '').trim()
    typed[PREFIX + name] = ''
    return text
  }

  function moveTo(link: string | undefined): void {
    if (link === undefined) return
    relay.moveTo(link, (hasMoved) => {
      problem = hasMoved ? undefined : 'address'
      if (hasMoved) probe.link.reconnect()
      redraw()
    })
  }

  function addRemedies(): void {
    if (relay.isBlocked) {
      add('heading', say('blocked'))
      add('text', say(platform))
      // It restarts the app and outlasts this build, so only a person may switch it on.
      if (platform === 'wechat')
        add('primary', say('debug'), 'debug', () => host.setEnableDebug({ enableDebug: true }))
    }
    add('soft', say('unreachable'))
    add('field', 'https://…', 'address')
    if (problem === 'address') add('bad', say('addressFailed'))
    add('solid', say('scan'), 'scan', () => vendor.scan(moveTo))
    add('solid', say('connect'), 'connect', () => moveTo(take('address')))
  }

  function addQuestion(words: Words): void {
    const { card, started, paused } = state
    const button = (look: Cell['look'], key: keyof Words, action: () => void): void =>
      add(look, words[key], key, action)
    const answer = (look: Cell['look'], result: Result): void =>
      button(look, result, () => {
        const note = take('note')
        if (note || result !== 'inconclusive') model.answer(result, note || undefined)
        else problem = 'note'
      })

    add('heading', card ? card.title : words.idle)
    if (card) {
      add('soft', card.reason)
      card.steps.forEach((step, index) => void add('text', `${index + 1}. ${step}`))
      if (!started) {
        button('primary', 'start', model.start)
        add('soft', words.startHint)
      }
      add('heading', words.question)
      for (const result of PHASE_RESULTS[card.phase]) answer('solid', result)
    }
    add('field', words.note, 'note')
    if (problem === 'note') add('bad', words.noteNeeded)
    if (card) for (const result of ['inconclusive', 'autopilot'] as const) answer('plain', result)
    else button('primary', 'report', () => model.report(take('note') || undefined))
    add('soft', words.recorded)
    button('plain', paused ? 'unpause' : 'pause', () => model.setPaused(!paused))
  }

  return {
    view() {
      const { link, paused, full, open, card, words, sending, receipt } = state
      const status = receipt || (sending && (link === 'offline' ? 'sendingOffline' : 'sending'))
      const shown = paused ? 'paused' : full && link === 'connected' ? 'full' : link
      const isAsking = card && !open && !sending
      cells = []
      actions = { [`${PREFIX}toggle`]: model.toggle }
      if (open) {
        add('label', card && words && !status ? `Tapline · ${words[card.phase]}` : 'Tapline')
        add('close', say('close'), 'close', model.toggle)
        if (link === 'offline') addRemedies()
        if (words && status) add('heading', words[status])
        else if (words) addQuestion(words)
      }
      return {
        state: shown,
        badge: `${SHAPES[shown]} ${inLanguage(language, BADGE_TEXT[isAsking ? 'todo' : shown])}`,
        cells,
      }
    },
    tap(id) {
      const action = actions[id]
      if (!action) return
      problem = undefined
      action()
      redraw()
    },
    type(id, text) {
      typed[id] = text
    },
  }
}

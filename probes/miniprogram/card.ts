import { type BadgeState, type CardButton, type CardPart, viewBadge, viewCard } from '../core/card-view.ts'
import type { Probe } from '../core/probe.ts'
import type { RelayClient } from './relay-client.ts'
import { numberSteps, sayIn } from './text.ts'
import type { Host, PlatformName, Vendor } from './vendors.ts'

export interface Cell {
  id: string
  /** `field` is a text input, whose `text` is its placeholder. */
  look: 'label' | 'heading' | 'text' | 'soft' | 'bad' | 'field' | 'primary' | 'solid' | 'plain' | 'close'
  text: string
  value?: string
}

/** The card's view as a flat list, so that each host's template needs no logic. */
export interface FlatCard {
  state: BadgeState
  badge: string
  /** Empty while the card is collapsed. */
  cells: Cell[]
}

/** The app has one card, which the component on each page draws. */
export interface SharedCard {
  view(): FlatCard
  tap(id: string): void
  type(id: string, text: string): void
}

/** The context that the card shares with the dialogs that can replace it. */
export interface CardContext {
  probe: Probe
  relay: RelayClient
  host: Host
  vendor: Vendor
  platform: PlatformName
  language: string
}

/** The card's elements have ids with this prefix. A tap on one of them is not recorded. */
const PREFIX = 'tapline-'
const TEXT_LOOKS = { heading: 'heading', question: 'heading', status: 'heading', hint: 'soft' } as const

export function createCard(
  { probe, relay, host, vendor, platform, language }: CardContext,
  redraw: () => void,
): SharedCard {
  const model = probe.card
  const say = sayIn(language)
  const typed: Record<string, string> = {}
  let actions: Record<string, (() => void) | undefined> = {}
  let cells: Cell[] = []
  let problem: 'note' | 'address' | undefined
  /** The checkpoint that the note is about. */
  let noteAttempt: string | undefined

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
      // Debug mode restarts the app and outlasts this build, so only the person may switch it on.
      if (platform === 'wechat')
        add('primary', say('debug'), 'debug', () => host.setEnableDebug({ enableDebug: true }))
    }
    add('soft', say('unreachable'))
    add('field', 'https://…', 'address')
    if (problem === 'address') add('bad', say('addressFailed'))
    add('solid', say('scan'), 'scan', () => vendor.scan(moveTo))
    add('solid', say('connect'), 'connect', () => moveTo(take('address')))
  }

  function addButton({ name, text, look, isResult, press }: CardButton): void {
    // A primary cell takes a whole row, so the two result buttons are made `solid` in order to share one.
    add(isResult && look === 'primary' ? 'solid' : look, text, name, press)
  }

  function addPart(part: CardPart): void {
    switch (part.type) {
      case 'steps':
        for (const step of numberSteps(part.steps)) add('text', step)
        break
      case 'buttons':
        part.buttons.forEach(addButton)
        break
      case 'note':
        add('field', part.placeholder, 'note')
        if (problem === 'note') add('bad', model.state.words?.noteNeeded)
        break
      case 'privacy':
        add('soft', part.text)
        addButton(part.pause)
        break
      default:
        add(TEXT_LOOKS[part.type], part.text)
    }
  }

  function addOpenCard(): void {
    const { label, parts } = viewCard(model, {
      take: () => take('note'),
      demand() {
        problem = 'note'
      },
    })
    add('label', label)
    add('close', say('close'), 'close', model.toggle)
    if (model.state.link === 'offline') addRemedies()
    parts.forEach(addPart)
  }

  return {
    view() {
      const attempt = model.state.card?.attempt
      if (attempt !== noteAttempt) take('note')
      noteAttempt = attempt
      cells = []
      actions = { [`${PREFIX}toggle`]: model.toggle }
      if (model.state.open) addOpenCard()
      const { state, shape, text } = viewBadge(model.state, language)
      return { state, badge: `${shape} ${text}`, cells }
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

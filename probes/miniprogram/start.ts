import { observeConsole } from '../core/console.ts'
import { type Probe, startProbe } from '../core/probe.ts'
import { doNothing } from '../core/text.ts'
import { obeyCommands, observeApp } from './app.ts'
import { type CardView, createCard, type SharedCard } from './card.ts'
import { createDialogs, SETTLE_MS } from './dialogs.ts'
import { observeRequests } from './network.ts'
import { currentPage, observePages } from './pages.ts'
import { createPlatform, createStorage, describeDevice } from './platform.ts'
import { createRelay } from './relay.ts'
import type { Host, PlatformName, Vendor } from './vendors.ts'

/** A component's hold on the card. */
export interface Attachment extends Omit<SharedCard, 'view'> {
  detach(): void
}

export interface Running {
  probe: Probe
  attach(draw: (view: CardView) => void): Attachment
}

const RECEIPT_MS = 4000

export function start(url: string, platform: PlatformName, host: Host, vendor: Vendor): Running {
  const storage = createStorage(host, vendor)
  const info = describeDevice(platform, vendor)
  const relay = createRelay(url, host, storage)
  const probe = startProbe(
    createPlatform(relay.transport, storage, info),
    relay.url.split('/').pop() as string,
  )
  const { guard, card: model } = probe
  /** Each component's way to draw, and the page that it is on. */
  const components = new Map<(view: CardView) => void, object | undefined>()
  let drawn = ''
  let cancelFold = doNothing

  const redraw = guard(() => {
    const view = card.view()
    if (drawn === JSON.stringify(view)) return
    drawn = JSON.stringify(view)
    components.forEach((_page, draw) => void draw(view))
    cancelFold()
    if (model.state.receipt && model.state.open) cancelFold = probe.clock.after(RECEIPT_MS, model.toggle)
  })
  const parts = { probe, relay, host, vendor, platform, language: info.language as string }
  const card = createCard(parts, redraw)
  const dialogs = createDialogs(parts, () => Array.from(components.values()).indexOf(currentPage()) >= 0)

  model.subscribe(redraw)
  probe.onView((_view, isNewCard) => isNewCard && dialogs.schedule())
  relay.onBlocked = guard(() => {
    // The relay never hears of this, so the phone must say it.
    if (relay.isBlocked && !model.state.open) model.toggle()
    redraw()
    dialogs.schedule()
  })

  // One part that a host refuses must not cost the others.
  const checkRoute = guard(() => observePages(probe, host, () => dialogs.schedule()))() || doNothing
  guard(() => observeConsole(console, probe))()
  guard(() => observeRequests(probe, host, platform === 'alipay'))()
  guard(() => observeApp(probe, host, () => dialogs.schedule(SETTLE_MS)))()
  obeyCommands(probe, host)

  return {
    probe,
    attach(draw) {
      checkRoute()
      components.set(draw, currentPage())
      draw(card.view())
      return { tap: guard(card.tap), type: card.type, detach: () => void components.delete(draw) }
    },
  }
}

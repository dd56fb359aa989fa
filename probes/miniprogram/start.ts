import { RECEIPT_MS } from '../core/card-view.ts'
import { keepStorage } from '../core/kept-storage.ts'
import { type Probe, startProbe } from '../core/probe.ts'
import { reportKeyOf } from '../core/report-url.ts'
import { doNothing } from '../core/text.ts'
import { consoleModule } from '../web/console.ts'
import { apiModule } from './api.ts'
import { appModule } from './app.ts'
import { createCard, type FlatCard, type SharedCard } from './card.ts'
import { commandsModule } from './commands.ts'
import { deepLaneModule } from './deep-lane.ts'
import { createDialogs, SETTLE_MS } from './dialogs.ts'
import { createListeners } from './listeners.ts'
import { networkModule } from './network.ts'
import { currentPage, pagesModule, trackRoute } from './pages.ts'
import { createPlatform, createStorage, describeDevice } from './platform.ts'
import { createRelayClient } from './relay-client.ts'
import { createRequestSlots } from './request-slots.ts'
import { screenModule } from './screen.ts'
import { settingsModule } from './settings.ts'
import { socketsModule } from './sockets.ts'
import { storageModule } from './storage.ts'
import { storedDataModule } from './stored-data.ts'
import type { Surroundings } from './vendors.ts'

/** A component's handle on the shared card. */
export interface Attachment extends Omit<SharedCard, 'view'> {
  detach(): void
}

export interface Running {
  probe: Probe
  attach(draw: (view: FlatCard) => void): Attachment
}

/** WeChat's limit on requests, uploads and downloads at once. Douyin names none, and is taken to have the same. */
const MOST_REQUESTS = 10

export function start(url: string, surroundings: Surroundings, build: object): Running {
  const { platform, host, own, vendor } = surroundings
  const storage = keepStorage(createStorage(own, vendor))
  const info = Object.assign(describeDevice(platform, vendor), build)
  const slots = createRequestSlots(platform === 'alipay' ? Infinity : MOST_REQUESTS)
  const relay = createRelayClient(url, own, storage, slots)
  const probe = startProbe(createPlatform(relay.transport, storage, info), reportKeyOf(relay.url))
  const { guard, card: model } = probe
  /** Maps each component's draw function to the page that the component is on. */
  const components = new Map<(view: FlatCard) => void, object | undefined>()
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
  const context = { probe, relay, host: own, vendor, platform, language: info.language as string }
  const card = createCard(context, redraw)
  const dialogs = createDialogs(context, () => Array.from(components.values()).indexOf(currentPage()) >= 0)

  model.subscribe(redraw)
  probe.onView((_view, isNewCard) => {
    if (isNewCard) dialogs.schedule()
  })
  relay.onBlocked = guard(() => {
    // The relay cannot learn that its address is blocked, so open the card to tell the person.
    if (relay.isBlocked && !model.state.open) model.toggle()
    redraw()
    dialogs.schedule()
  })

  const acts = createListeners(guard)
  const routes = createListeners(guard)
  own.onAppHide?.(acts.tell)
  routes.add(() => dialogs.schedule())
  function onActivity(): void {
    acts.tell()
    dialogs.schedule()
  }
  const checkRoute = trackRoute(probe, routes.tell)
  probe.use(
    settingsModule(info, surroundings),
    storedDataModule({ ...surroundings, storage, post: relay.post, onAct: acts.add }),
    // This must start before `pagesModule`,
    // which would otherwise trace the hooks that it adds as if they were the app's.
    screenModule(probe, { onAct: acts.add, onRoute: routes.add }),
    pagesModule(host, checkRoute, onActivity),
    consoleModule(console),
    networkModule(surroundings, slots),
    socketsModule(host),
    apiModule(surroundings),
    appModule(probe, host, () => dialogs.schedule(SETTLE_MS)),
    commandsModule(own),
    storageModule(host, storage),
    deepLaneModule(probe, own, relay, storage),
  )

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

import { type CardModel, createCardModel } from './card.ts'
import { callSite } from './instrument.ts'
import { type Link, startLink } from './link.ts'
import { createOutbox, type Outbox } from './outbox.ts'
import type { Clock, Platform } from './platform.ts'
import { createRecorder, type Recorder } from './recorder.ts'
import { shortHash } from './text.ts'
import { DEFAULT_SETTINGS, type Json, type Settings, type View } from './wire.ts'

export type Log = (name: string, data?: unknown, options?: { hypothesis?: string }) => void

/** The platform-free probe. An adapter feeds it what happens, and draws its card. */
export interface Probe extends Recorder {
  settings: Settings
  clock: Clock
  card: CardModel
  link: Link
  outbox: Outbox
  log: Log
  /** Adds a listener that records whatever is being kept back, such as a request that is still open. */
  onFlush(listener: () => void): void
  onView(listener: (view: View, isNewCard: boolean) => void): void
  /** The app is going into the background, or with `leaving`, away: what it logs from now on is saved at once. */
  suspend(leaving: boolean): void
  resume(): void
}

/** When the next delivery is due. */
const NEVER = 0
const LATER = 1
const SOON = 2
const LATER_MS = 30
const DEVICE_KEY = 'tapline:device'

/** `reportKey` identifies the session, and salts the fingerprints of masked values. */
export function startProbe(platform: Platform, reportKey: string, initial?: Partial<Settings>): Probe {
  const { clock, storage } = platform
  const settings: Settings = Object.assign({}, DEFAULT_SETTINGS, initial)
  const session = shortHash(reportKey)
  const outbox = createOutbox(platform, session, settings)
  const flushListeners: (() => void)[] = []
  const viewListeners: ((view: View, isNewCard: boolean) => void)[] = []
  let scheduled = NEVER
  let isLeaving = false

  const recorder = createRecorder({
    platform,
    outbox,
    settings,
    salt: reportKey,
    isPaused: () => card.state.paused,
    onQueued: schedule,
  })
  const { guard, record } = recorder

  const deliver = guard(() => {
    scheduled = NEVER
    if (!isLeaving) return link.send()
    outbox.save(true)
    link.sendBeacon()
  })

  function schedule(canWait?: boolean): void {
    const wanted = canWait && !isLeaving ? LATER : SOON
    if (scheduled >= wanted) return
    scheduled = wanted
    if (wanted === SOON) clock.soon(deliver)
    else clock.after(LATER_MS, deliver)
  }

  function flush(): void {
    recorder.release()
    for (const listener of flushListeners) listener()
  }

  const card: CardModel = createCardModel({
    storage,
    storageKey: `tapline:card:${session}`,
    isFrame: !!platform.info().frame,
    onPause: (paused) => record('lifecycle', paused ? 'paused' : 'resumed'),
    send(action, data) {
      const isFinal = action === 'answer' || action === 'report'
      if (isFinal) {
        flush()
        data.marks = outbox.adopt()
        data.note = data.note && recorder.capture(data.note)
      }
      recorder.emit('card', action, data as Json)
      if (isFinal) outbox.save()
    },
  })

  const deviceKey = storage.read(DEVICE_KEY) || platform.randomId()
  storage.write(DEVICE_KEY, deviceKey)
  const link: Link = startLink({
    platform,
    outbox,
    deviceKey,
    onState: guard((state) => card.setLink(state, outbox.isEmpty())),
    onView: guard((view, isFirst) => {
      Object.assign(settings, view.settings)
      const isNewCard = card.setView(view)
      outbox.adopt()
      // The card has gone, so the relay may be waiting to close its attempt.
      if (!view.card && !isFirst) flush()
      for (const listener of viewListeners) listener(view, isNewCard)
    }),
  })

  const log: Log = (name, data, options) => {
    const stack = callSite(log)
    guard(() => record('probe', String(name), data, { hypothesis: options && options.hypothesis, stack }))()
  }

  outbox.adopt()
  if (card.state.paused) record('lifecycle', 'paused')
  schedule()

  return Object.assign(recorder, {
    settings,
    clock,
    card,
    link,
    outbox,
    log,
    onFlush: (listener: () => void) => void flushListeners.push(guard(listener)),
    onView: (listener: (typeof viewListeners)[number]) => void viewListeners.push(listener),
    suspend(leaving: boolean) {
      isLeaving = isLeaving || leaving
      if (leaving) flush()
      outbox.save(isLeaving)
      // When leaving, the beacon goes with the next delivery, which also takes what the app logs first.
      if (isLeaving) schedule()
      else link.sendBeacon()
    },
    resume() {
      isLeaving = false
      link.reconnect()
    },
  })
}

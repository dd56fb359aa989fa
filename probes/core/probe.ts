import { callSite } from './call-site.ts'
import { type CardAction, type CardMessage, type CardModel, createCardModel } from './card.ts'
import { answerCommands } from './commands.ts'
import { createDeepBuffer, type DeepBuffer } from './deep-buffer.ts'
import { createDeliveries } from './delivery.ts'
import { KERNEL_VERSION, type Kernel, type ProbeModule } from './kernel.ts'
import { type Link, startLink } from './link.ts'
import { createModules, type Modules } from './modules.ts'
import { createOutbox, type Outbox } from './outbox.ts'
import { patchMethod } from './patch.ts'
import type { Platform } from './platform.ts'
import { createRecorder } from './recorder.ts'
import { trackRequests } from './requests.ts'
import { doNothing, shortHash } from './text.ts'
import { DEFAULT_SETTINGS, type Json, type Settings, type View } from './wire.ts'

export type Log = (name: string, data?: unknown, options?: { hypothesis?: string }) => void

/** The platform-independent probe, as an adapter sees it. The adapter gives it modules, and draws its card. */
export interface Probe extends Kernel {
  deep: DeepBuffer
  card: CardModel
  link: Link
  outbox: Outbox
  deviceKey: string
  log: Log
  /** Sets the deep lane's listener for when the person taps Start, answers or reports. */
  onTakePart(listener: (action: CardAction) => void): void
  /** Sets the deep lane's listener for when the app closes. It runs after the modules have flushed. */
  onLeave(listener: () => void): void
  /** Starts each module in turn. One that fails does not stop the others. */
  use(...modules: ProbeModule[]): void
  /**
   * Call this when the app goes into the background.
   * With `leaving` the app is closing, so later events are saved at once.
   */
  suspend(leaving: boolean): void
  resume(): void
}

const DEVICE_KEY = 'tapline:device'

/** `reportKey` identifies the session, and salts the fingerprints of masked values. */
export function startProbe(platform: Platform, reportKey: string, initial?: Partial<Settings>): Probe {
  const { clock, storage, transport, role = 'page' } = platform
  const settings: Settings = Object.assign({}, DEFAULT_SETTINGS, initial)
  const session = shortHash(reportKey)
  const deviceKey = deviceKeyOf(platform)
  const outbox = createOutbox(platform, session, settings, shortHash(deviceKey))
  const flushListeners: (() => void)[] = []
  const viewListeners: ((view: View, isNewCard: boolean) => void)[] = []
  const pauseListeners: ((isPaused: boolean) => void)[] = []
  let onTakePart: (action: CardAction) => void = doNothing
  let onLeave = doNothing
  let isLeaving = false

  const isPaused = (): boolean => card.state.paused
  // A send-only probe has no card, so it cannot have been paused.
  const isWithheld = (): boolean => !transport.sendOnly && !card.isPauseKnown()
  const recorder = createRecorder({
    platform,
    outbox,
    settings,
    salt: reportKey,
    isPaused,
    onQueued: (canWait) => schedule(canWait && !isLeaving),
  })
  const { guard, record } = recorder
  const { schedule, isScheduled } = createDeliveries(clock, guard(deliver))
  const onFlush = (listener: () => void): void => void flushListeners.push(guard(listener))

  const card: CardModel = createCardModel({
    storage,
    storageKey: `tapline:card:${session}`,
    isShown: role === 'page',
    beforePause: () => tellOfPause(true),
    onPause(paused) {
      pauseTimes.push(clock.now())
      record('lifecycle', paused ? 'paused' : 'resumed')
      if (!paused) tellOfPause(false)
    },
    now: clock.now,
    send: sendCardAction,
  })

  /** When recording was paused and resumed, in turn. A pause from before this page loaded begins at 0. */
  const pauseTimes = isPaused() ? [0] : []
  const deep = createDeepBuffer(clock.now, settings, isPaused)
  const kernel: Kernel = {
    ...recorder,
    deep,
    version: KERNEL_VERSION,
    settings,
    clock,
    isPaused,
    wasPausedAt: (t) => pauseTimes.filter((at) => at <= t).length % 2 > 0,
    onPause: (listener) => void pauseListeners.push(guard(listener)),
    onFlush,
    onView: (listener) => void viewListeners.push(guard(listener)),
    currentCard: () => card.state.card,
    beginRequest: trackRequests({ ...recorder, clock, onFlush, watchForPause }),
    patch: (owner, method, observer) => patchMethod(owner, method, observer, guard),
    load: (name) => modules.load(name),
    upload: transport.upload || (() => Promise.reject(new Error('This platform cannot send an image'))),
  }
  const modules: Modules = createModules(kernel, platform.fetchModule)
  const answer = answerCommands(kernel, modules.run)

  const link: Link = startLink({
    platform,
    outbox,
    deviceKey,
    isWithheld,
    isSendScheduled: isScheduled,
    abilities: () => ({ kernel: KERNEL_VERSION, role, ...modules.abilities() }),
    onState: guard((state) => card.setLink(state, outbox.isEmpty())),
    onEnded: guard(card.endLink),
    onView: guard(applyView),
  })

  function deliver(): void {
    if (isLeaving) {
      outbox.save(true)
      link.sendBeacon()
    } else link.send()
  }

  function flush(): void {
    recorder.release()
    for (const listener of flushListeners) listener()
  }

  function tellOfPause(paused: boolean): void {
    for (const listener of pauseListeners) listener(paused)
  }

  function watchForPause(): () => boolean {
    const before = pauseTimes.length
    return () => isPaused() || pauseTimes.length > before
  }

  function sendCardAction(name: CardAction, message: CardMessage): void {
    if (name === 'seen' || name === 'started') {
      if (name === 'started') onTakePart(name)
      recorder.emit('card', name, { ...message } as Json)
      return
    }
    flush()
    const t = clock.now()
    const { note, openedAt } = message
    const data = {
      ...message,
      marks: outbox.adopt(),
      note: note && recorder.capture(note),
      openedAt: undefined,
      openMs: openedAt && t - openedAt,
    }
    // This bypasses the recorder, whose size limit would cut an answer that holds images.
    outbox.add('card', (n) => JSON.stringify({ n, t, kind: 'card', name, data }))
    outbox.save()
    if (name !== 'attach') onTakePart(name)
    schedule(false)
  }

  /** At a new address the browser's storage is empty, so the relay tells the page whether the person had paused. */
  function inheritPause(view: View): void {
    card.readPause()
    if (!view.paused) return void card.setPaused(isPaused())
    // All that this page has recorded so far was in the pause. Flush first, so that no module keeps a part of it.
    flush()
    card.state.sending = false
    card.setPaused(true)
    // Backdate the pause. The list keeps its length, which `watchForPause` compares.
    pauseTimes.fill(0)
    outbox.discard()
    Object.assign(deep, { entries: [], last: 0, size: 0 })
    // The marks of the pause itself were discarded too.
    tellOfPause(true)
    record('lifecycle', 'paused')
  }

  function applyView(view: View, isFirst: boolean): void {
    Object.assign(settings, view.settings)
    if (isWithheld()) inheritPause(view)
    const isNewCard = card.setView(view)
    outbox.own.recording = view.recording
    outbox.adopt()
    // The checkpoint has ended, so the relay may be waiting for our last events before it closes the attempt.
    if (!view.card && !isFirst) flush()
    for (const listener of viewListeners) listener(view, isNewCard)
    answer(view.commands || [])
  }

  const log: Log = (name, data, options) => {
    const stack = callSite(log)
    guard(() => record('probe', String(name), data, { hypothesis: options?.hypothesis, stack }))()
  }

  outbox.own.recording = card.state.recording
  outbox.adopt()
  if (isPaused()) record('lifecycle', 'paused')
  schedule(false)

  return {
    ...kernel,
    deep,
    card,
    link,
    outbox,
    deviceKey,
    log,
    onTakePart(listener) {
      onTakePart = guard(listener)
    },
    onLeave(listener) {
      onLeave = guard(listener)
    },
    use: (...added) => added.forEach(modules.use),
    suspend(leaving) {
      isLeaving ||= leaving
      if (leaving) {
        flush()
        onLeave()
      }
      outbox.save(isLeaving)
      // When leaving, the beacon waits for the next delivery, so that it includes what the app logs while unloading.
      if (isLeaving) schedule(false)
      else link.sendBeacon()
    },
    resume() {
      isLeaving = false
      // A page in the back/forward cache gets no storage events from other tabs.
      card.readPause()
      link.reconnect()
    },
  }
}

function deviceKeyOf({ storage, randomId }: Platform): string {
  const key = storage.read(DEVICE_KEY) || randomId()
  storage.write(DEVICE_KEY, key)
  return key
}

import type { KeyValueStore } from '../platform.ts'
import type { Probe } from '../probe.ts'
import { createSerialiser } from './backlog.ts'
import { type Release, trackConsent } from './consent.ts'
import { createSavedPages, releasedUntil, type SavedPage, type Spool } from './saved-pages.ts'
import { createSender, type Page, type PostDeep } from './sender.ts'

export interface LaneOptions {
  storage: KeyValueStore
  /** A mini program has no spool. It saves only when it is hidden, and only one launch runs at a time. */
  spool?: Spool
  post: PostDeep
  /** A frame sends only its own record. */
  isFrame?: boolean
  /** The app is in the background, where it may keep running or be killed without warning. */
  isInBackground?(): boolean
}

export interface DeepLane {
  /** Call this as the page closes, once the modules have flushed. */
  leave(): void
}

const TICK_MS = 500
const RETRY_MS = 2000
/** A page that never stops logging must not delay the deep record forever. */
const LONGEST_YIELD_MS = 1000
const YIELD_MS = 25

/** Sends the released part of the deep record in requests of its own, giving priority to ordinary events. */
export function startDeepLane(probe: Probe, options: LaneOptions): DeepLane {
  const { storage, spool, post, isFrame, isInBackground } = options
  const { clock, card, outbox, deep, deviceKey } = probe
  const serialise = createSerialiser(probe)
  const send = createSender({ clock, deviceKey, post, serialise })
  const savedPages = createSavedPages({ probe, storage, spool, serialise })
  const consent = trackConsent(probe, storage, wake)
  const own: Page = { stream: outbox.own.stream, startedAt: outbox.own.startedAt, backlog: deep }
  /** Records saved by earlier pages. Undefined until they have been looked up for the current view and release. */
  let earlier: SavedPage[] | undefined
  let opened: Page | undefined
  let isSending = false
  let yieldingSince = 0
  let cancelPump = (): void => {}

  function wake(): void {
    earlier = undefined
    pumpIn(0)
  }

  function pumpIn(ms: number): void {
    cancelPump()
    cancelPump = clock.after(ms, probe.guard(pump))
  }

  function mustYield({ state }: Release): boolean {
    if (card.state.sending) return true
    // Once the relay has the answer, `await` is waiting for the rest of the deep record.
    if (outbox.isEmpty() || state !== 'open') yieldingSince = 0
    else yieldingSince ||= clock.now()
    return yieldingSince > 0 && clock.now() - yieldingSince < LONGEST_YIELD_MS
  }

  function pump(): void {
    if (isSending) return
    pumpIn(TICK_MS)
    const { link, recording, hasEnded } = card.state
    if (link !== 'connected' || !recording || hasEnded) return
    consent.extend()
    const release = consent.current()
    earlier ||= isFrame ? [] : savedPages.list(release)
    if (!release || !probe.settings.deepBytes) return
    if (mustYield(release)) return void pumpIn(YIELD_MS)
    const sending = sendNext(release, earlier)
    isSending = true
    const again = (ms: number): void => {
      isSending = false
      pumpIn(ms)
    }
    sending.then(
      (hasMore) => again(hasMore ? 0 : TICK_MS),
      () => again(RETRY_MS),
    )
  }

  /** Resolves to whether more should be sent at once. Earlier pages go first, so that the `sent` marker arrives last. */
  function sendNext(release: Release, saved: SavedPage[]): Promise<boolean> {
    const page = saved.find((one) => releasedUntil(one, release) >= one.startedAt)
    if (page) return sendEarlier(page, releasedUntil(page, release)).then(() => true)
    // While the person is still doing the steps, events go in one batch per tick instead of one by one.
    const isBacklog = (): boolean => release.state !== 'open' || isOverdue(release)
    const end = isOwed(release) ? ({ name: 'sent', t: release.until } as const) : undefined
    return send(own, release.until, end).then((step) => {
      if (step === 'sent') return isBacklog() || consent.current()?.state !== 'open'
      if (step === 'idle') return consent.current()?.state !== release.state
      consent.markDelivered(release)
      return false
    })
  }

  function isOverdue({ until }: Release): boolean {
    return (deep.entries[0]?.addedAt ?? Infinity) <= until
  }

  /**
   * Whether this page must send the `sent` marker.
   * That is the job of the page on which the person took part, or of a later page.
   */
  function isOwed({ state, stream, until }: Release): boolean {
    return state === 'ended' && !isFrame && (stream === own.stream || until < own.startedAt)
  }

  function sendEarlier(saved: SavedPage, until: number): Promise<unknown> {
    const page = opened
    if (page?.stream !== saved.stream) {
      return savedPages.open(saved).then((found) => {
        opened = found
      })
    }
    // A page that was killed may have recorded more than it saved, so its record is never reported as complete.
    const end = saved.hasLeft ? ({ name: 'left', t: saved.savedAt } as const) : undefined
    return send(page, until, end).then((step) => {
      if (step === 'sent') return
      savedPages.remove(saved.stream)
      opened = undefined
      earlier = undefined
    })
  }

  function keepSaving(): void {
    clock.after(TICK_MS, probe.guard(keepSaving))
    if (probe.settings.deepBytes) savedPages.saveOwn(consent.current(), !!isInBackground?.())
  }

  markPauses(probe)
  card.state.isDeep = probe.settings.deepBytes > 0
  probe.onView(() => {
    card.state.isDeep = probe.settings.deepBytes > 0
    wake()
  })
  wake()
  keepSaving()
  return {
    leave() {
      if (card.state.link === 'connected') consent.extend()
      if (probe.settings.deepBytes) savedPages.saveOwn(consent.current(), true)
    },
  }
}

function markPauses({ deep, settings, isPaused, onPause }: Probe): void {
  function mark(paused: boolean): void {
    const name = paused ? 'paused' : 'resumed'
    if (settings.deepBytes) deep.push({ kind: 'deep', name, data: () => null, bytes: 50 })
  }
  onPause(mark)
  if (isPaused()) mark(true)
}

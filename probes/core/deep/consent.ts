import type { KeyValueStore } from '../platform.ts'
import type { Probe } from '../probe.ts'
import { parseJson } from '../text.ts'

/** How much of the deep record the person has agreed to send. All pages and frames of the app share one release. */
export interface Release {
  /** Events recorded up to this time may be sent. */
  until: number
  recording?: string | undefined
  /** The checkpoint that the person took part in. Undefined for a report. */
  attempt?: string | undefined
  /** The page on which the person took part. */
  stream: string
  /** `open` lasts from Start to the end of the checkpoint. `delivered` means that the relay has been told of the end. */
  state: 'open' | 'ended' | 'delivered'
}

export interface Consent {
  /** Returns undefined until the person has taken part in this recording. */
  current(): Release | undefined
  /** Extends an open release to the present, if the relay still has its checkpoint open. */
  extend(): void
  markDelivered(release: Release): void
}

const RELEASE_KEY = 'tapline:released'
/** Saving can be infrequent, because only other frames and tabs read the saved release. */
const SAVE_EVERY_MS = 2000

export function trackConsent(probe: Probe, storage: KeyValueStore, onChange: () => void): Consent {
  const { state: card } = probe.card
  const { stream } = probe.outbox.own
  let own: Release | undefined
  let savedAt = 0

  function current(): Release | undefined {
    const stored = parseJson<Release>(storage.read(RELEASE_KEY))
    const latest = stored && (!own || stored.until >= own.until) ? stored : own
    return latest && (latest.recording || card.recording) === card.recording ? latest : undefined
  }

  function save(release: Release): void {
    own = release
    savedAt = probe.clock.now()
    storage.write(RELEASE_KEY, JSON.stringify(release))
  }

  function upToNow(state: Release['state'], attempt: string | undefined): Release {
    return { until: probe.clock.now(), recording: card.recording, attempt, stream, state }
  }

  probe.onTakePart((action) => {
    save(upToNow(action === 'started' ? 'open' : 'ended', card.card?.attempt))
    onChange()
  })

  probe.onView(({ card: shown, words }) => {
    const release = current()
    if (release && !release.recording) save({ ...release, recording: card.recording })
    // A view without `words` was made for a frame. It never holds the card, so it cannot show that a checkpoint ended.
    if (!words || release?.state !== 'open' || shown?.attempt === release.attempt) return
    // A phone that was offline does not know when the checkpoint ended, so it does not extend the release.
    const wasFollowing = probe.clock.now() - release.until < SAVE_EVERY_MS
    save(wasFollowing ? upToNow('ended', release.attempt) : { ...release, stream, state: 'ended' })
    onChange()
  })

  return {
    current,
    extend() {
      const release = current()
      if (release?.state !== 'open' || card.card?.attempt !== release.attempt) return
      own = upToNow('open', release.attempt)
      if (own.until - savedAt >= SAVE_EVERY_MS) save(own)
    },
    markDelivered(release) {
      if (current()?.until === release.until) save({ ...release, state: 'delivered' })
    },
  }
}

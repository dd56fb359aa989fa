import { clock } from './platform.ts'

/** Starts a request, calls `onEnd` when it is over, and returns a function that aborts it. */
type Begin = (onEnd: () => void) => () => void

/** A host allows only so many requests at once. The probe uses those that the app leaves free. */
export interface RequestSlots {
  /** The app is about to make a request. Returns the function to call when that has ended. */
  takeForApp(): () => void
  /**
   * Runs `begin` when a slot is free, and again if its request was aborted to make room. That is safe, since
   * every message to the relay may be repeated. A lower `rank` goes first. Returns a function that cancels.
   */
  whenFree(rank: number, begin: Begin): () => void
}

interface Wish {
  rank: number
  begin: Begin
  abort?: (() => void) | undefined
}

export function createRequestSlots(limit: number): RequestSlots {
  const ofApp = new Set<object>()
  let wishes: Wish[] = []

  function stop(wish: Wish): void {
    const { abort } = wish
    wish.abort = undefined
    abort?.()
  }

  function forget(wish: Wish): void {
    wishes = wishes.filter((other) => other !== wish)
    clock.soon(share)
  }

  function share(): void {
    const free = Math.max(0, limit - ofApp.size)
    wishes.slice(free).forEach(stop)
    for (const wish of wishes.slice(0, free)) wish.abort ||= wish.begin(() => forget(wish))
  }

  return {
    takeForApp() {
      const request = {}
      ofApp.add(request)
      share()
      // Hand out the slot a moment later, since the app's callback often makes its next request.
      return () => void (ofApp.delete(request) && clock.soon(share))
    },
    whenFree(rank, begin) {
      const wish: Wish = { rank, begin }
      wishes.splice(wishes.filter((other) => other.rank <= rank).length, 0, wish)
      share()
      return () => {
        stop(wish)
        forget(wish)
      }
    },
  }
}

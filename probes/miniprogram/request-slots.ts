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

interface Job {
  rank: number
  begin: Begin
  abort?: (() => void) | undefined
}

export function createRequestSlots(limit: number): RequestSlots {
  const ofApp = new Set<object>()
  let jobs: Job[] = []

  function stop(job: Job): void {
    const { abort } = job
    job.abort = undefined
    abort?.()
  }

  function forget(job: Job): void {
    jobs = jobs.filter((other) => other !== job)
    clock.soon(share)
  }

  function share(): void {
    const free = Math.max(0, limit - ofApp.size)
    jobs.slice(free).forEach(stop)
    for (const job of jobs.slice(0, free)) job.abort ||= job.begin(() => forget(job))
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
      const job: Job = { rank, begin }
      jobs.splice(jobs.filter((other) => other.rank <= rank).length, 0, job)
      share()
      return () => {
        stop(job)
        forget(job)
      }
    },
  }
}

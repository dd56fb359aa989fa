import { setTimeout as delay } from 'node:timers/promises'
import { type Attempt, isPersons, runningAgentAttempts } from '../model/attempt.ts'
import type { Reason } from '../model/base/attempt-data.ts'
import { isAnyPaused, listDevices, mayHaveUnsentEvents } from '../model/presence.ts'
import { closedLine } from '../model/transitions.ts'
import type { Journal } from '../store/journal.ts'
import type { Hub } from './hub.ts'

const FLUSH_WAIT_MS = 3000
const LOOKUP_WAIT_MS = 5000
/** A command that is running an attempt sends a heartbeat every few seconds. */
const ABANDONED_AFTER_MS = 30_000

export interface Closer {
  /** Reports that the command running an attempt is still alive. */
  heardFrom(attempt: string): void
  /** Call this every second or so. It retries a close that could not be written, and ends abandoned attempts. */
  tick(): void
}

interface CloserOptions {
  journal: Journal
  hub: Hub
  /** Describes any change by the proxy that could have affected the attempt's result. */
  proxyNote(attempt: Attempt): string | undefined
  loadedIn(attempt: Attempt): Promise<Attempt['loaded']>
}

interface Wait {
  rev: number
  isOverdue: boolean
  /** The progress of looking up which files the phone had loaded. The look-up begins once the evidence has arrived. */
  lookup?: 'begun' | 'done'
  loaded?: Attempt['loaded']
}

/** Closes each answered attempt once the evidence before the answer is on disk, or the wait for it has timed out. */
export function startCloser({ journal, hub, proxyNote, loadedIn }: CloserOptions): Closer {
  const { state } = journal
  const waiting = new Map<Attempt, Wait>()
  const heardAt = new Map<string, number>()

  function closeWhatIsReady(): void {
    for (const [attempt, wait] of waiting) {
      const { rev, isOverdue, loaded } = wait
      const peers = hub.peers()
      const now = journal.now()
      const isUnflushed = mayHaveUnsentEvents(attempt, state, peers, rev, now)
      if (isUnflushed && !isOverdue) continue
      if (!wait.lookup) void lookUpLoaded(attempt, wait)
      if (wait.lookup !== 'done') continue
      const reasons: Reason[] = isUnflushed ? ['not_flushed'] : []
      const devices = listDevices(state, peers, now)
      if (isAnyPaused(attempt, devices)) reasons.push('paused')
      const blockedMs = devices.find((device) => device.blockedMs !== undefined)?.blockedMs
      const seen = { proxy: proxyNote(attempt), loaded, blockedMs }
      if (write(() => journal.append([closedLine(attempt, reasons, seen)]))) waiting.delete(attempt)
    }
  }

  async function lookUpLoaded(attempt: Attempt, wait: Wait): Promise<void> {
    wait.lookup = 'begun'
    // If the look-up fails, close the attempt without saying what the phone loaded.
    const tooLate = delay(LOOKUP_WAIT_MS, undefined, { ref: false })
    wait.loaded = await Promise.race([loadedIn(attempt).catch(() => undefined), tooLate])
    wait.lookup = 'done'
    closeWhatIsReady()
  }

  function findAnswers(): void {
    for (const attempt of state.attempts) {
      if (attempt.state !== 'pending' || !attempt.answer || !isPersons(attempt) || waiting.has(attempt))
        continue
      const wait = { rev: hub.refresh(), isOverdue: false }
      waiting.set(attempt, wait)
      setTimeout(() => {
        wait.isOverdue = true
        closeWhatIsReady()
      }, FLUSH_WAIT_MS).unref()
      // Defer this until after the write, since the message that held the answer may hold more events.
      setImmediate(closeWhatIsReady)
    }
  }

  journal.subscribe((lines) => lines.some((line) => line.name === 'answered') && findAnswers())
  hub.onPresence(closeWhatIsReady)
  // The previous relay may have ended after an answer, but before closing the attempt.
  findAnswers()

  return {
    heardFrom: (attempt) => void heardAt.set(attempt, performance.now()),
    tick() {
      closeWhatIsReady()
      for (const { id } of runningAgentAttempts(state)) {
        if (!heardAt.has(id)) heardAt.set(id, performance.now())
        if (performance.now() - (heardAt.get(id) as number) < ABANDONED_AFTER_MS) continue
        const data = { reason: 'The command that ran it was ended.' }
        write(() => journal.append([{ kind: 'attempt', name: 'cancelled', attempt: id, data }]))
      }
    },
  }
}

/** Returns false on failure, since there is no caller to report to. The next tick tries again. */
function write(append: () => unknown): boolean {
  try {
    append()
    return true
  } catch {
    return false
  }
}

import * as z from 'zod'
import type { Json } from '../../probes/core/wire.ts'
import { lastReportOf, noteReport } from '../ingest/server-reports.ts'
import {
  checkpointDuring,
  findAttempt,
  localAttempt,
  openCheckpoint,
  runningAgentAttempts,
} from '../model/attempt.ts'
import { OUTPUT_SOURCES } from '../model/kinds/server.ts'
import type { Draft, SentDraft } from '../model/line.ts'
import type { DeviceStatus } from '../model/presence.ts'
import type { State } from '../model/state.ts'
import type { Journal } from '../store/journal.ts'
import { maskJson } from '../store/masking.ts'
import { writerCall } from './call.ts'

/** A companion reports every second. */
const SILENT_SECONDS = 5
const BETWEEN_PAGES_MS = 60_000

/** The call with which a companion sends what the app's server has printed. */
export const serverOutput = writerCall({
  name: 'server-output',
  input: z.object({
    source: z.enum(OUTPUT_SOURCES),
    what: z.string().max(500),
    lines: z.array(
      z.custom<SentDraft & { at: number }>((line) => typeof (line as SentDraft)?.at === 'number'),
    ),
    /** The companion has sent all output from before this time. */
    sentUpTo: z.number(),
    ending: z.string().max(200).optional(),
  }),
  write({ source, what, lines, sentUpTo, ending }, { journal, live }) {
    const { state } = journal
    const known = state.followed?.[source]
    const isPaused = !!live?.devices().some(isPausedNow) && runningAgentAttempts(state).length === 0
    const drafts: Draft[] = (isPaused ? [] : lines).map((line) => ({
      ...line,
      data: live?.masker.known.length ? maskJson(line.data as Json, live.masker) : line.data,
      attempt: attemptAt(state, line.at),
    }))
    if (known?.what !== what || known.ending)
      drafts.unshift({ kind: 'server', name: 'followed', data: { source, what } })
    if (ending) drafts.push({ kind: 'server', name: 'ended', data: { source, what, ending } })
    journal.append(drafts)
    noteReport(journal, source, sentUpTo)
    return { isAwaited: !!openCheckpoint(state) }
  },
})

/** A page that is loading looks offline for a moment. */
function isPausedNow({ paused, state, lastSeenAt }: DeviceStatus): boolean {
  return paused && (state === 'connected' || Date.now() - Date.parse(lastSeenAt) < BETWEEN_PAGES_MS)
}

function attemptAt(state: State, at: number): string | undefined {
  const open = findAttempt(state, localAttempt(state))
  return open && open.openedAt <= at ? open.id : checkpointDuring(state, at, at)
}

/** Returns a function to call every second. It records a source as ended once its companion has stopped reporting. */
export function watchCompanions(journal: Journal): () => void {
  const silences = new Map<string, { since: number; seconds: number }>()
  return () => {
    for (const followed of Object.values(journal.state.followed ?? {})) {
      const since = lastReportOf(journal, followed.source)
      const earlier = silences.get(followed.source)
      // Silence is counted in calls and not by the clock,
      // so that a computer's sleep does not make its companions look dead.
      const seconds = earlier?.since === since && !followed.ending ? earlier.seconds + 1 : 0
      silences.set(followed.source, { since, seconds })
      if (seconds < SILENT_SECONDS) continue
      const attempt = openCheckpoint(journal.state)?.id
      if (attempt) journal.append([{ kind: 'gap', name: 'server_silent', attempt, data: {} }])
      journal.append([
        { kind: 'server', name: 'ended', data: { ...followed, ending: 'is no longer followed' } },
      ])
    }
  }
}

import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Overview } from '../../operations/viewer.ts'
import type { Summary } from '../../store/summary.ts'
import type { Row } from '../../text/row.ts'
import { addressOf, isCutOff, recordingPath, useFetched } from './api.ts'
import { Checkpoint } from './checkpoint.tsx'
import { Compare } from './compare.tsx'
import { Header } from './header.tsx'
import { PairingPanel } from './pairing.tsx'
import { Empty, Pill, Problem } from './parts.tsx'
import { Timeline } from './timeline.tsx'
import { useFootage } from './use-film.ts'
import { useRows } from './use-rows.ts'
import type { Go, ViewState } from './view-state.ts'
import { count } from './words.ts'

const OVERVIEW_EVERY_MS = 1000

const RELOAD_MS = 20_000

interface Props {
  id: string
  sessions: Summary[]
  viewState: ViewState
  go: Go
  onRenamed(): void
  onDeleted(): void
  /**
   * Called with the recording's id when its relay reports that it is stopping,
   * and with undefined once Tapline replies again.
   */
  onStopped(id: string | undefined): void
}

export function RecordingView(props: Props): JSX.Element | null {
  const { value, failure, refresh } = useFetched<Overview>(
    addressOf(recordingPath(props.id)),
    OVERVIEW_EVERY_MS,
  )
  // A lost connection is reported once, for the whole page.
  if (failure && !isCutOff(failure)) return <Problem failure={failure} />
  if (value)
    return <Opened key={value.edition} {...props} overview={value} isStale={!!failure} refresh={refresh} />
  return failure ? null : <Empty title="Loading…" />
}

/** Stays true for a while after the phone disconnects, so that a page reload does not bring the QR code back. */
function useIsPaired(hasPhone: boolean, pairUrl: string | undefined): boolean {
  const [pairedAt, setPairedAt] = useState<string>()
  useEffect(() => {
    if (hasPhone) return setPairedAt(pairUrl)
    const timer = setTimeout(setPairedAt, RELOAD_MS, undefined)
    return () => clearTimeout(timer)
  }, [hasPhone])
  return hasPhone || (!!pairUrl && pairedAt === pairUrl)
}

/** The overview of a live recording, without what is no longer known once Tapline cannot be reached. */
function withoutRelay(overview: Overview): Overview {
  return { ...overview, status: 'interrupted', pairing: undefined }
}

/** A relay's last line says why it ended. A crash or a restart does not count, as the relay returns at the same link. */
function hasStoppedSince({ status, events }: Overview, rows: Row[]): boolean {
  const last = rows.findLast(({ kind, seq }) => kind === 'session' || seq <= events)
  if (status !== 'live' || last?.kind !== 'session' || last.seq < events) return false
  return last.name === 'stopped' || last.name === 'idle'
}

function Opened({
  overview: lastHeard,
  isStale,
  refresh,
  sessions,
  viewState,
  go,
  ...props
}: Props & { overview: Overview; isStale: boolean; refresh(): void }): JSX.Element {
  const { rows, isLoading } = useRows(lastHeard)
  const footage = useFootage(lastHeard, rows)
  const isStopped = hasStoppedSince(lastHeard, rows)
  useEffect(() => {
    if (isStopped) props.onStopped(lastHeard.id)
    else if (!isStale) props.onStopped(undefined)
  }, [isStopped])
  const isLost = isStopped || (isStale && lastHeard.status === 'live')
  const lostStatus = isStopped ? 'stopped' : 'disconnected'
  const overview = isLost ? withoutRelay(lastHeard) : lastHeard
  const { pairing, checkpoint, type, attempts, verdict, torn } = overview
  const phones = pairing?.devices.filter((device) => device.state !== 'offline') ?? []
  const isPaired = useIsPaired(phones.length > 0, pairing?.pairUrl)
  const isScanNeeded = !isPaired || pairing?.tunnel.state === 'failed'
  const [choice, setChoice] = useState<boolean>()
  // A new address, or the first phone, resets the reader's choice to show or hide the pairing panel.
  useEffect(() => setChoice(undefined), [isScanNeeded, pairing?.pairUrl])
  useEffect(() => {
    document.title = `${checkpoint ? '● ' : ''}${overview.name} · Tapline`
  }, [overview.name, !checkpoint])
  const isPairingShown = !!pairing && (choice ?? isScanNeeded)
  const isComparing = viewState.view === 'compare'
  const open = attempts.find((attempt) => attempt.id === checkpoint?.attempt)

  return (
    <>
      <Header
        overview={overview}
        status={isLost ? lostStatus : overview.status}
        onDeleted={props.onDeleted}
        onRenamed={() => [refresh(), props.onRenamed()]}
      />
      <div class="tabs">
        <button type="button" aria-pressed={!isComparing} onClick={() => go({ view: '' })}>
          Timeline
        </button>
        <button type="button" aria-pressed={isComparing} onClick={() => go({ view: 'compare' })}>
          {type === 'debug' ? 'Before and after' : 'Compare runs'}
          {verdict.before && <Pill word={verdict.verdict} />}
        </button>
        {pairing && (
          <button
            type="button"
            class="end"
            aria-expanded={isPairingShown}
            onClick={() => setChoice(!isPairingShown)}
          >
            Pairing
            <Pill
              word={phones.length > 0 ? 'connected' : 'offline'}
              label={phones.length > 0 ? count(phones.length, 'device') : 'No device'}
            />
          </button>
        )}
      </div>
      {pairing?.full && (
        <p class="notice warn">
          The recording is full, so only answers are still stored. Begin another with{' '}
          <code>tapline start --new</code>.
        </p>
      )}
      {torn > 0 && <p class="notice warn">Skipped {count(torn, 'damaged line')} in this recording.</p>}
      <div class="body">
        {isComparing ? (
          <Compare overview={overview} footage={footage} sessions={sessions} viewState={viewState} go={go} />
        ) : (
          <Timeline
            overview={overview}
            footage={footage}
            rows={rows}
            isLoading={isLoading}
            viewState={viewState}
            go={go}
          />
        )}
        {(open || isPairingShown) && (
          <div class="side">
            {open && checkpoint && (
              <Checkpoint
                key={open.id}
                id={overview.id}
                attempt={open}
                results={checkpoint.results}
                hasLinkEnded={isStopped && isStale}
                onAnswered={refresh}
              />
            )}
            {isPairingShown && <PairingPanel pairing={pairing} named={overview.devices} />}
          </div>
        )}
      </div>
    </>
  )
}

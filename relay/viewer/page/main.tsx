import { type JSX, render } from 'preact'
import { useEffect, useErrorBoundary, useState } from 'preact/hooks'
import type { Listing } from '../../operations/sessions.ts'
import { addressOf, isCutOff, stoppedFailure, useFetched } from './api.ts'
import { focusEvents } from './focus.ts'
import { Empty, Problem } from './parts.tsx'
import { RecordingView } from './recording.tsx'
import { Sidebar } from './sidebar.tsx'
import { pinRecording, useViewState } from './view-state.ts'
import './styles/base.css'
import './styles/layout.css'
import './styles/timeline.css'
import './styles/detail.css'
import './styles/compare.css'
import './styles/player.css'

const LIST_EVERY_MS = 1500
const LIST_STEP = 50

function App(): JSX.Element {
  const [viewState, go] = useViewState()
  const [limit, setLimit] = useState(LIST_STEP)
  const {
    value: listing,
    failure,
    refresh,
  } = useFetched<Listing>(addressOf('/api/recordings', { limit }), LIST_EVERY_MS)
  // The recording that was seen to stop. If Tapline then cannot be reached, its relay was serving this page.
  const [stopped, setStopped] = useState<string>()
  const isStale = isCutOff(failure)
  useEffect(() => {
    if (!isStale) setStopped(undefined)
  }, [isStale])
  const [fault, clearFault] = useErrorBoundary()
  const usual = listing?.current ?? listing?.sessions[0]?.id
  useEffect(() => {
    if (!viewState.recording && usual) pinRecording(usual)
  }, [viewState.recording, usual])
  useEffect(clearFault, [viewState.recording])

  function onDeleted(): void {
    const next = listing?.sessions.find(({ id }) => id !== viewState.recording)
    // If no recording is left, reload the page, because the cached list still has the deleted one.
    if (next) go({ recording: next.id })
    else location.replace(addressOf('/'))
    refresh()
  }

  function content(): JSX.Element | false {
    if (fault)
      return (
        <Empty title="This recording cannot be drawn">
          <p>{String(fault)}</p>
          <p>
            <code>tapline logs --json</code> prints its events as they are.
          </p>
        </Empty>
      )
    if (viewState.recording)
      return (
        <RecordingView
          key={viewState.recording}
          id={viewState.recording}
          sessions={listing?.sessions ?? []}
          viewState={viewState}
          go={go}
          onDeleted={onDeleted}
          onRenamed={refresh}
          onStopped={setStopped}
        />
      )
    if (listing?.total === 0)
      return (
        <Empty title="No recordings yet">
          <p>
            Run <code>tapline start 5173</code> with your dev server’s port. The recording appears here by
            itself.
          </p>
        </Empty>
      )
    return !failure && <Empty title="Loading…" />
  }

  return (
    <div class="app">
      {viewState.recording && viewState.view !== 'compare' && (
        <button type="button" class="skip" onClick={focusEvents}>
          Skip to the events
        </button>
      )}
      <Sidebar
        listing={listing}
        selected={viewState.recording}
        isStale={isStale}
        stopped={stopped}
        go={go}
        onMore={() => setLimit(limit + LIST_STEP)}
      />
      <main>
        <Problem failure={isStale && stopped ? stoppedFailure(stopped) : failure} />
        {content()}
      </main>
    </div>
  )
}

render(<App />, document.body.appendChild(document.createElement('div')))

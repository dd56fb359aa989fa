import { useCallback, useEffect, useState } from 'preact/hooks'

const KEYS = ['recording', 'view', 'q', 'kind', 'device', 'hypothesis', 'attempt', 'event', 'a', 'b'] as const

/** What is being looked at. It lives in the URL, so that a link or a reload shows the same. */
export type ViewState = Partial<Record<(typeof KEYS)[number], string>>
export type Go = (changes: ViewState) => void

export const NO_FILTERS: ViewState = { q: '', kind: '', device: '', hypothesis: '', attempt: '' }

export function isFiltered({ q, kind, device, hypothesis, attempt }: ViewState): boolean {
  return !!(q || kind || device || hypothesis || attempt)
}

function read(): ViewState {
  const query = new URLSearchParams(location.search)
  return Object.fromEntries(KEYS.flatMap((key) => (query.get(key) ? [[key, query.get(key)]] : [])))
}

/** Changing the recording clears the rest of the state. An empty value removes its key. */
export function linkTo(changes: ViewState): string {
  const query = new URLSearchParams(location.search)
  if ('recording' in changes) for (const key of KEYS) query.delete(key)
  for (const [key, value] of Object.entries(changes)) {
    if (value) query.set(key, value)
    else query.delete(key)
  }
  return `/?${query}`
}

export function useViewState(): [ViewState, Go] {
  const [viewState, setViewState] = useState(read)
  useEffect(() => addEventListener('popstate', () => setViewState(read())), [])
  const go = useCallback<Go>((changes) => {
    const isStep = 'recording' in changes || 'view' in changes
    history[isStep ? 'pushState' : 'replaceState'](null, '', linkTo(changes))
    setViewState(read())
  }, [])
  return [viewState, go]
}

/** Puts the default recording's id in the URL, so that a newer recording does not replace it. */
export function pinRecording(id: string): void {
  const query = new URLSearchParams(location.search)
  query.set('recording', id)
  history.replaceState(null, '', `/?${query}`)
  dispatchEvent(new PopStateEvent('popstate'))
}

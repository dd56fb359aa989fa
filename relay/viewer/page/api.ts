import { useCallback, useEffect, useState } from 'preact/hooks'

const TOKEN = new URLSearchParams(location.search).get('token') ?? ''

export interface Failure {
  /** 0 when the server could not be reached. */
  status: number
  message: string
  hint: string
}

const RETRY_MS = 1000
const LINK_ENDED: Failure = {
  status: 401,
  message: 'This link has ended.',
  hint: 'Run `tapline view` for a new one.',
}

/** A link ends for good when its relay is stopped, so the page has nothing to wait for. */
export function stoppedFailure(recording: string): Failure {
  return {
    ...LINK_ENDED,
    message: 'The session was stopped, and this link has ended.',
    hint: `Run \`tapline view ${recording}\` for a new one.`,
  }
}

/** Whether Tapline is not running, or no longer accepts this page's token. */
export function isCutOff(failure: Failure | undefined): boolean {
  return failure?.status === 0 || failure?.status === 401
}

type Query = Record<string, string | number>

/** Puts the token in the query, because an image, a download or a socket cannot send a header. */
export function addressOf(path: string, query: Query = {}): string {
  return `${path}?${new URLSearchParams({ ...query, token: TOKEN })}`
}

export function recordingPath(id: string, rest = ''): string {
  return `/api/recordings/${encodeURIComponent(id)}${rest}`
}

/** Rejects with a `Failure`. */
export async function request<T>(address: string, init?: RequestInit): Promise<T> {
  let failure: Failure = {
    status: 0,
    message: 'Tapline cannot be reached.',
    hint: 'This page keeps trying. If Tapline was stopped, run `tapline view` for a new link.',
  }
  try {
    const response = await fetch(address, init)
    const body = await response.json()
    if (response.ok) return body
    failure =
      response.status === 401 ? LINK_ENDED : { status: response.status, message: body.error, hint: body.hint }
  } catch {
    // There was no reply, or the reply came from another program that has taken the port.
  }
  throw failure
}

/** Sends a request that changes something. Unlike a read, it is not retried. */
export function change(path: string, method: 'POST' | 'DELETE', body?: object): Promise<unknown> {
  return request(addressOf(path), { method, body: body && JSON.stringify(body) }).catch(
    (failure: Failure) => {
      throw failure.status === 0 ? { ...failure, hint: 'Try again once it is back.' } : failure
    },
  )
}

interface Fetched<T> {
  value?: T
  failure?: Failure
  refresh(): void
}

/**
 * Fetches an address until Tapline replies, and again every `everyMs` while the page is visible. The last
 * value is kept after a failure.
 */
export function useFetched<T>(address: string | undefined, everyMs?: number): Fetched<T> {
  const [result, setResult] = useState<{ address?: string; value?: T; failure?: Failure }>({})
  const [round, setRound] = useState(0)
  useEffect(() => {
    if (!address) return
    const ended = new AbortController()
    let timer: number | undefined
    async function load(isFirst: boolean): Promise<void> {
      if (isFirst || !document.hidden) {
        const outcome = await request<T>(address as string, { signal: ended.signal }).then(
          (value) => ({ value, failure: undefined }),
          (failure: Failure) => ({ failure }),
        )
        if (ended.signal.aborted) return
        setResult((last) => ({ ...(last.address === address ? last : { address }), ...outcome }))
        if (!everyMs && outcome.failure?.status !== 0) return
      }
      timer = window.setTimeout(load, everyMs ?? RETRY_MS, false)
    }
    void load(true)
    return () => {
      ended.abort()
      clearTimeout(timer)
    }
  }, [address, everyMs, round])
  const refresh = useCallback(() => setRound((last) => last + 1), [])
  return result.address === address ? { ...result, refresh } : { refresh }
}

import { useEffect, useState } from 'preact/hooks'
import { parseJson } from '../../../probes/core/text.ts'
import type { Result } from '../../../probes/core/wire.ts'
import { change, type Failure, isCutOff, recordingPath } from './api.ts'

const RETRY_MS = 1000

interface Answer {
  result: Result
  note?: string | undefined
}

interface Answering {
  unsent: Answer | undefined
  /** Why the last try failed. */
  failure: Failure | undefined
  send(answer: Answer): void
  withdraw(): void
}

/**
 * Holds an answer until Tapline has accepted or refused it, or the link has ended. The answer is stored so
 * that it survives a reload. A new link usually has another port, and so has separate storage.
 */
export function useAnswer(
  recording: string,
  attempt: { id: string; openedAt: number },
  hasLinkEnded: boolean,
  onAnswered: () => void,
): Answering {
  const key = `answer ${recording} ${attempt.id} ${attempt.openedAt}`
  const [unsent, setUnsent] = useState(() => parseJson<Answer>(localStorage.getItem(key) ?? undefined))
  const [failure, setFailure] = useState<Failure>()

  function hold(answer: Answer | undefined): void {
    if (answer) localStorage.setItem(key, JSON.stringify(answer))
    else localStorage.removeItem(key)
    setUnsent(answer)
    setFailure(undefined)
  }

  useEffect(() => {
    if (!unsent) return
    // The reader is told that the answer was not sent, so no later page may send it.
    if (hasLinkEnded) return localStorage.removeItem(key)
    let timer: number | undefined
    let isWanted = true
    function onFailure(failure: Failure): void {
      if (!isWanted) return
      if (isCutOff(failure)) timer = window.setTimeout(post, RETRY_MS)
      else hold(undefined)
      setFailure(failure)
    }
    function onSent(): void {
      // The buttons stay disabled until the checkpoint is gone from the page.
      localStorage.removeItem(key)
      setFailure(undefined)
      onAnswered()
    }
    function post(): void {
      change(recordingPath(recording, '/answer'), 'POST', { id: attempt.id, ...unsent }).then(
        onSent,
        onFailure,
      )
    }
    post()
    return () => {
      isWanted = false
      clearTimeout(timer)
    }
  }, [unsent, hasLinkEnded])

  return { unsent, failure, send: hold, withdraw: () => hold(undefined) }
}

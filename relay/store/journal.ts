import type { StoredLine } from '../model/base/envelope.ts'
import type { Draft, Line } from '../model/line.ts'
import { checkLine } from '../model/parse-line.ts'
import { foldLine, type State } from '../model/state.ts'
import { type Capacity, gapsFor, needsRoom } from './capacity.ts'
import type { LogFile } from './log-file.ts'

/** The one writer of a recording. */
export interface Journal {
  state: State
  /** The relay's clock. It never runs backwards, because a line could then be dated before its own attempt. */
  now(): number
  size(): number
  /** What is left of the recording's size limit. */
  bytesLeft(): number
  /** Writes synchronously, and throws on failure. Evidence that does not fit is dropped, and counted in a `gap` line. */
  append(drafts: Draft[]): Line[]
  /** Writes all of the lines, or throws and writes none if they do not fit. Use it when the sender can get the error. */
  appendOrRefuse(drafts: Draft[]): Line[]
  /** Returns a function that unsubscribes. */
  subscribe(listener: (lines: Line[]) => void): () => void
}

export function withoutSecrets(json: string, secrets: string[]): string {
  return secrets.reduce((left, secret) => left.replaceAll(secret, '[tapline secret]'), json)
}

/** `secrets` are replaced wherever they turn up, so that a recording can be handed to anyone. */
export function createJournal(file: LogFile, secrets: string[] = [], capacity?: Capacity): Journal {
  const { state } = file
  const listeners = new Set<(lines: Line[]) => void>()
  let latest = state.writtenAt
  let skew = 0

  function now(): number {
    skew = Math.max(skew, latest - Date.now())
    latest = Date.now() + skew
    return latest
  }

  const bytesLeft = (): number => capacity?.bytesLeft() ?? Infinity

  function write(drafts: Draft[], whenFull: 'count' | 'refuse'): Line[] {
    if (drafts.length === 0) return []
    file.refresh()
    const time = now()
    const ts = new Date(time).toISOString()
    let text = ''
    let room = bytesLeft()
    const lines: Line[] = []
    function add(draft: Draft): void {
      const line: StoredLine = { seq: state.seq + lines.length + 1, ts, at: time, ...draft }
      line.at ??= time
      const json = JSON.stringify(line)
      const safe = withoutSecrets(json, secrets)
      text += `${safe}\n`
      room -= Buffer.byteLength(safe) + 1
      lines.push(checkLine(safe === json ? line : JSON.parse(safe)))
    }

    const turnedAway: Draft[] = []
    for (const draft of drafts) {
      if (capacity && room <= 0 && whenFull === 'refuse') throw capacity.refusal()
      if (room > 0 || !needsRoom(draft)) add(draft)
      else turnedAway.push(draft)
    }
    gapsFor(turnedAway).forEach(add)
    file.write(text)
    for (const line of lines) foldLine(state, line)
    for (const listener of listeners) listener(lines)
    return lines
  }

  return {
    state,
    now,
    size: file.size,
    bytesLeft,
    append: (drafts) => write(drafts, 'count'),
    appendOrRefuse: (drafts) => write(drafts, 'refuse'),
    subscribe(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
  }
}

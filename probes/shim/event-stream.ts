export interface StreamEvent {
  type: string
  data: string
}

/** The state that an EventSource keeps when it reconnects. */
export interface StreamState {
  lastEventId: string
  retryMs: number
}

/** Parses `text/event-stream` as the HTML standard says, from chunks that may end anywhere. */
export function createStreamReader(
  state: StreamState,
  onEvent: (event: StreamEvent) => void,
): (text: string) => void {
  let unread = ''
  let endedInReturn = false
  let id = state.lastEventId
  let type = ''
  let data: string[] = []

  function readLine(line: string): void {
    if (!line) {
      state.lastEventId = id
      if (data.length > 0) onEvent({ type: type || 'message', data: data.join('\n') })
      type = ''
      data = []
      return
    }
    const field = line.split(':', 1)[0] as string
    const value = line.slice(field.length + 1).replace(/^ /, '')
    if (field === 'data') data.push(value)
    else if (field === 'event') type = value
    else if (field === 'id' && !value.includes('\0')) id = value
    else if (field === 'retry' && /^\d+$/.test(value)) state.retryMs = Number(value)
  }

  return (text) => {
    if (!text) return
    const lines = (unread + (endedInReturn ? text.replace(/^\n/, '') : text)).split(/\r\n?|\n/)
    endedInReturn = text.endsWith('\r')
    unread = lines.pop() as string
    lines.forEach(readLine)
  }
}

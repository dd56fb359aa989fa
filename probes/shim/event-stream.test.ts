import { expect, test } from 'vitest'
import { createStreamReader } from './event-stream.ts'

test('reads a stream the same wherever it is cut', () => {
  const stream =
    ': hello\r\nretry: 50\rretry: soon\nid: 1\ndata:a\r\ndata:  b: c\r\n\r\nevent: tick\ndata\n\nevent: lost\n\ndata: z\n\nid: 2\ndata: cut'
  for (let size = 1; size <= stream.length; size++) {
    const state = { lastEventId: '', retryMs: 3000 }
    const events = []
    const read = createStreamReader(state, (event) => events.push(event))
    for (let at = 0; at < stream.length; at += size) read(stream.slice(at, at + size))
    expect(events).toEqual([
      { type: 'message', data: 'a\n b: c' },
      { type: 'tick', data: '' },
      { type: 'message', data: 'z' },
    ])
    expect(state).toEqual({ lastEventId: '1', retryMs: 50 })
  }
})

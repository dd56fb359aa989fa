import { startDeepLane } from '../../core/deep/lane.ts'
import type { PostDeep } from '../../core/deep/sender.ts'
import type { KeyValueStore } from '../../core/platform.ts'
import type { Probe } from '../../core/probe.ts'
import type { DeviceInfo } from '../../core/wire.ts'
import { createSpool } from './spool.ts'

type Post = (path: string, body: string | BufferSource, done: (reply?: string) => void) => () => void

const WORTH_COMPRESSING = 2000

export function startDeepRecord(probe: Probe, info: DeviceInfo, storage: KeyValueStore, post: Post): void {
  // This tells the relay to expect a deep record.
  info.deep = true
  const lane = startDeepLane(probe, {
    storage,
    spool: createSpool(),
    post: compressing(post),
    isFrame: !!info.frame,
  })
  probe.onLeave(lane.leave)
}

function compressing(post: Post): PostDeep {
  return (body, done) => {
    if (body.length < WORTH_COMPRESSING || typeof CompressionStream !== 'function')
      return post('/deep', body, done)
    let abort: (() => void) | undefined
    const send = (sent: string | BufferSource): void => {
      abort ||= post('/deep', sent, done)
    }
    gzip(body).then(send, () => send(body))
    return () => {
      abort ||= () => {}
      abort()
    }
  }
}

/**
 * Reads the stream directly, because the fetch recorder observes `Response`,
 * and a `Blob` would wait for another process.
 */
function gzip(text: string): Promise<BufferSource> {
  let bytes = new Uint8Array(0)
  function append(part: Uint8Array): void {
    const longer = new Uint8Array(bytes.length + part.length)
    longer.set(bytes)
    longer.set(part, bytes.length)
    bytes = longer
  }
  return new Promise<unknown>((resolve) => {
    const { readable, writable } = new CompressionStream('gzip')
    const writer = writable.getWriter()
    const reading = readable.pipeTo(new WritableStream({ write: append }))
    resolve(Promise.all([reading, writer.write(new TextEncoder().encode(text)), writer.close()]))
  }).then(() => bytes)
}

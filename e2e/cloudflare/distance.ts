import net, { type Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'

export interface Distance {
  /** The round-trip time. */
  latencyMs: number
  uplinkBitsPerSecond: number
}

/** A TCP proxy that simulates a mobile network in front of a port. Its connections share one uplink. */
export function createDistance(port: number, { latencyMs, uplinkBitsPerSecond }: Distance) {
  let uplinkFreeAt = 0
  function sentUpAt(bytes: number) {
    uplinkFreeAt = Math.max(uplinkFreeAt, performance.now()) + (bytes * 8000) / uplinkBitsPerSecond
    return uplinkFreeAt
  }

  function carry(from: Socket, to: Socket, sentAt: (bytes: number) => number) {
    let arrived = Promise.resolve()
    function deliver(bytes: number, action: () => unknown) {
      const dueAt = sentAt(bytes) + latencyMs / 2
      arrived = arrived.then(async () => {
        await sleep(Math.max(0, dueAt - performance.now()), undefined, { ref: false })
        action()
      })
    }
    from.on('data', (chunk) => deliver(chunk.length, () => to.write(chunk)))
    from.on('error', () => {}).on('close', () => deliver(0, () => to.destroySoon()))
  }

  return net.createServer({ noDelay: true }, (visitor) => {
    const edge = net.connect({ host: '127.0.0.1', port, noDelay: true })
    carry(visitor, edge, sentUpAt)
    carry(edge, visitor, () => performance.now())
  })
}

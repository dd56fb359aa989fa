import { randomUUID } from 'node:crypto'
import WebSocket from 'ws'
import { startDeepLane } from '../../probes/core/deep/lane.ts'
import { startProbe } from '../../probes/core/probe.ts'
import { send } from '../loop/send.ts'

/** The real probe's core, on real sockets, with a link that can be cut. */
export function simulateDevice(reportUrl, name, hasSockets) {
  const items = new Map()
  const sockets = new Set()
  const device = { name, isCut: false, isOff: false, logged: 0, kept: 0 }
  const postTo = (path) => (body, done) => {
    const aborted = new AbortController()
    const reply = device.isCut
      ? Promise.reject()
      : send(reportUrl + path, { method: 'POST', body, signal: aborted.signal })
    // If the link is cut during a request, the relay stores the events but the reply is lost.
    void reply
      .then(
        ({ text }) => (device.isCut ? undefined : text),
        () => {},
      )
      .then((text) => aborted.signal.aborted || done(text))
    return () => aborted.abort()
  }
  const storage = {
    keys: () => [...items.keys()],
    read: (key) => items.get(key),
    write: (key, value) => !!items.set(key, value),
    remove: (key) => items.delete(key),
  }
  const transport = {
    post: postTo('/sync'),
    openSocket(handlers) {
      if (!hasSockets || device.isCut) return undefined
      const socket = new WebSocket(`${reportUrl.replace('http', 'ws')}/sync`)
      sockets.add(socket)
      socket.on('open', handlers.open).on('message', (data) => handlers.message(String(data)))
      return socket.on('error', () => {}).on('close', () => sockets.delete(socket) && handlers.close())
    },
  }
  const probe = startProbe(
    {
      transport,
      randomId: () => randomUUID().replaceAll('-', ''),
      info: () => ({ platform: 'h5', model: name, deep: true }),
      describe: () => undefined,
      storage,
      clock: {
        now: Date.now,
        soon: queueMicrotask,
        after(ms, callback) {
          const timer = setTimeout(() => device.isOff || callback(), ms)
          return () => clearTimeout(timer)
        },
      },
    },
    'soak',
  )
  const nothing = async () => []
  const spool = { add: nothing, read: nothing, remove: nothing }
  startDeepLane(probe, { storage, spool, post: postTo('/deep'), isFrame: false })
  return Object.assign(device, {
    probe,
    /** Adds one event to the deep record for each size, in characters. Each event holds its sequence number. */
    keep(sizes) {
      for (const bytes of sizes) {
        const number = ++device.kept
        const body = () => `${name} ${number} `.padEnd(bytes, '.')
        probe.deep.add({ kind: 'replay', name: 'soak', bytes, data: () => ({ name, number, bytes }), body })
      }
    },
    log(count) {
      for (let i = 0; i < count; i++) probe.record('probe', name, device.logged++)
    },
    cut() {
      device.isCut = true
      for (const socket of sockets) socket.terminate()
    },
    restore() {
      device.isCut = false
      probe.link.reconnect()
    },
  })
}

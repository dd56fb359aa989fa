import { randomUUID } from 'node:crypto'
import WebSocket from 'ws'
import { startProbe } from '../../probes/core/probe.ts'
import { send } from '../loop/send.ts'

/** The real probe's core, on real sockets, with a link that can be cut. */
export function simulateDevice(reportUrl, name, hasSockets) {
  const items = new Map()
  const sockets = new Set()
  const device = { name, isCut: false, isOff: false, logged: 0 }
  const transport = {
    post(body, done) {
      const aborted = new AbortController()
      const reply = device.isCut
        ? Promise.reject()
        : send(`${reportUrl}/sync`, { method: 'POST', body, signal: aborted.signal })
      // A cut while the request is under way loses the reply, after the relay has stored it.
      void reply
        .then(
          ({ text }) => (device.isCut ? undefined : text),
          () => {},
        )
        .then((text) => aborted.signal.aborted || done(text))
      return () => aborted.abort()
    },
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
      info: () => ({ platform: 'h5', model: name }),
      describe: () => undefined,
      storage: {
        keys: () => [...items.keys()],
        read: (key) => items.get(key),
        write: (key, value) => !!items.set(key, value),
        remove: (key) => items.delete(key),
      },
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
  return Object.assign(device, {
    probe,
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

import { once } from 'node:events'
import net, { type Socket } from 'node:net'

const SOCKS_NO_AUTHENTICATION = Buffer.from([5, 0])
const socksReply = (code: number) => Buffer.from([5, code, 0, 1, 0, 0, 0, 0, 0, 0])

export type Network = Awaited<ReturnType<typeof startNetwork>>

/**
 * A phone's whole network, as a SOCKS proxy that can be cut or stalled. `route` returns the loopback address
 * for a host and port, or undefined if the phone cannot reach it.
 */
export async function startNetwork(route: (host: string, port: number) => net.TcpNetConnectOpts | undefined) {
  const sockets = new Set<Socket>()
  let isCut = false

  function track(socket: Socket) {
    sockets.add(socket)
    return socket.on('error', () => {}).on('close', () => sockets.delete(socket))
  }

  async function serve(client: Socket) {
    await once(client, 'data')
    client.write(SOCKS_NO_AUTHENTICATION)
    // Chromium always sends the host as a name.
    const [request] = await once(client, 'data')
    const address = route(
      request.toString('latin1', 5, request.length - 2),
      request.readUInt16BE(request.length - 2),
    )
    if (!address || isCut) throw new Error('Unreachable')
    const server = track(net.connect({ ...address, noDelay: true }))
    await once(server, 'connect')
    client.write(socksReply(0))
    client.pipe(server).pipe(client)
    client.on('close', () => server.end())
    server.on('error', () => client.destroy())
  }

  const proxy = net.createServer({ noDelay: true }, (client) => {
    serve(track(client)).catch(() => client.end(socksReply(4)))
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')

  function cut() {
    isCut = true
    for (const socket of sockets) socket.destroy()
  }

  return {
    url: `socks5://127.0.0.1:${proxy.address().port}`,
    /** Drops every connection and refuses new ones. The browser still believes that it is online. */
    cut,
    /** Makes open connections go silent permanently without closing them, and refuses new ones. */
    stall() {
      isCut = true
      for (const socket of sockets) socket.unpipe().resume()
    },
    restore() {
      isCut = false
    },
    close() {
      cut()
      proxy.close()
    },
  }
}

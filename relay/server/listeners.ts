import type { Server } from 'node:http'
import type { Socket } from 'node:net'
import type { RunFile } from '../store/run-file.ts'
import { listen } from './http.ts'

export interface Listeners {
  port: number
  devicePort: number
  /** Closes only the device listener, and its connections. */
  closeDevice(): void
  /** Closes both listeners and all their connections, including WebSockets. */
  close(): void
}

/** Binds the relay's two servers, to the ports that they last had if those are free. */
export async function openListeners(
  local: Server,
  device: Server,
  { config, listening: last }: RunFile,
): Promise<Listeners> {
  const closeLocal = closerOf(local)
  const closeDevice = closerOf(device)
  const port = await listen(local, {
    host: '127.0.0.1',
    flag: '--port',
    required: config.port,
    preferred: last?.port,
  })
  const devicePort = await listen(device, {
    host: config.exposure.mode === 'lan' ? '0.0.0.0' : '127.0.0.1',
    flag: '--device-port',
    required: config.devicePort,
    preferred: last?.devicePort,
  })
  return {
    port,
    devicePort,
    closeDevice,
    close() {
      closeLocal()
      closeDevice()
    },
  }
}

function closerOf(server: Server): () => void {
  const sockets = new Set<Socket>()
  server.on('connection', (socket) => {
    sockets.add(socket)
    socket.once('close', () => sockets.delete(socket))
  })
  return () => {
    server.close()
    for (const socket of sockets) socket.destroy()
  }
}

// Starts the named server on loopback, and tells the parent process where it is.
import { once } from 'node:events'
import { appendFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { resolve } from 'node:path'

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return `http://127.0.0.1:${server.address().port}`
}

const SERVERS = {
  async bare() {
    const file = resolve('bare.ndjson')
    const { openSync } = await import('node:fs')
    const fd = openSync(file, 'a')
    const server = createServer((request, response) => {
      const chunks = []
      request.on('data', (chunk) => chunks.push(chunk))
      request.on('end', () => {
        appendFileSync(fd, `${JSON.stringify({ ...JSON.parse(Buffer.concat(chunks)), ts: Date.now() })}\n`)
        response.end('{"ok":true}')
      })
    })
    return { url: `${await listen(server)}/log`, file }
  },

  // Its library, because its command contacts its vendor.
  async 'debug-agent'() {
    const { info } = await (await import('debug-agent')).createServer({
      logPath: resolve('debug-agent.ndjson'),
    })
    return { url: info.endpoint, file: info.logPath }
  },

  async chii() {
    const server = createServer()
    const url = await listen(server)
    await (await import('chii')).default.start({ server, domain: new URL(url).host })
    return { url }
  },

  async 'browser-echo'() {
    const [vite, echo] = await Promise.all([import('vite'), import('@browser-echo/vite')])
    const customLogger = { ...vite.createLogger('silent'), info: (text) => process.send({ text }) }
    const server = await vite.createServer({
      customLogger,
      plugins: [echo.default({ colors: false })],
      server: { host: '127.0.0.1', port: 0, fs: { strict: false } },
    })
    await server.listen()
    return { url: `http://127.0.0.1:${server.httpServer.address().port}` }
  },
}

const name = process.argv[2]
const send = process.send.bind(process)
// Nothing may come before the address.
process.send = () => true
const about = await SERVERS[name]()
process.send = send
send(about)
process.on('disconnect', () => process.exit())

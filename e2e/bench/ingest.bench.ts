import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { connect } from 'node:net'
import { test } from '../rig/index.ts'
import { compare, startPeer, timed } from './measure.ts'

const [CONNECTIONS, EACH] = [32, 600]
const EVENT = JSON.stringify({
  probe: 'checkout.submit',
  runId: 'pre-fix',
  hypothesis: 'H1',
  file: 'src/checkout.ts',
  fn: 'submit',
  vars: { via: 'touchend', items: 3, total: 830, note: 'x'.repeat(33) },
})

/** Raw sockets, so that the load costs less than the server does. */
async function post(url) {
  const { port, pathname, host } = new URL(url)
  const request = `POST ${pathname} HTTP/1.1\r\nHost: ${host}\r\nContent-Type: application/json\r\nContent-Length: ${EVENT.length}\r\n\r\n${EVENT}`
  const socket = connect({ port: Number(port), host: '127.0.0.1', noDelay: true })
  let left = EACH
  socket
    .on('data', (chunk) => chunk.includes('HTTP/1.1') && (--left > 0 ? socket.write(request) : socket.end()))
    .write(request)
  await once(socket, 'close')
}

function sampler({ url, file }) {
  const stored = () => readFileSync(file, 'latin1').split('checkout.submit","runId').length - 1
  let expected = 0
  return async () => {
    const ms = await timed(() => Promise.all(Array.from({ length: CONNECTIONS }, () => post(url))))
    expected += CONNECTIONS * EACH
    return stored() === expected ? (CONNECTIONS * EACH * 1000) / ms : undefined
  }
}

test('POST /log', async ({ tapline }) => {
  const { localUrl, logFile } = await tapline.json('start', '--no-tunnel', '--no-open')
  const peers = await Promise.all(['bare', 'debug-agent'].map((name) => startPeer(name, tapline.root)))
  await compare(`POST /log, ${EVENT.length}-byte events, ${CONNECTIONS} connections`, 'events a second', 7, {
    Tapline: sampler({ url: `${localUrl}/log`, file: logFile }),
    'bare node:http': sampler(peers[0]),
    'debug-agent': sampler(peers[1]),
  })
  for (const { child } of peers) child.kill()
})

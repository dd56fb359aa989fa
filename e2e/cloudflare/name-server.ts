import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import dnsPacket from 'dns-packet'

const ZONE = 'trycloudflare.com'
const NAME_SERVER = 'ns.cloudflare.test'
const NO_SUCH_NAME = 3
const REFUSED = 5

/** Starts two DNS servers on loopback: the computer's resolver, and the zone's authoritative server. */
export async function startNameServers() {
  const state = { published: false, refusing: false }
  const resolver = await serve(({ name }) => {
    if (name === ZONE) return { answers: [{ type: 'NS', name, data: NAME_SERVER }] }
    return name === NAME_SERVER ? found(name) : { flags: NO_SUCH_NAME }
  })
  const zone = await serve(({ name }) => {
    if (state.refusing) return { flags: REFUSED }
    return state.published ? found(name) : { flags: NO_SUCH_NAME }
  })
  return {
    /** Change these to change the zone's answers. */
    state,
    settings: { servers: [`127.0.0.1:${resolver.port}`], port: zone.port },
    askedOfResolver: resolver.asked,
    askedOfZone: zone.asked,
    close() {
      resolver.socket.close()
      zone.socket.close()
    },
  }
}

function found(name: string) {
  return { answers: [{ type: 'A', name, data: '127.0.0.1' }] }
}

async function serve(answer: (question: { name: string }) => object) {
  const asked: string[] = []
  const socket = createSocket('udp4', (message, { port, address }) => {
    const { id, questions } = dnsPacket.decode(message)
    asked.push(questions[0].name)
    socket.send(dnsPacket.encode({ type: 'response', id, questions, ...answer(questions[0]) }), port, address)
  })
  await once(socket.bind(0, '127.0.0.1'), 'listening')
  return { socket, asked, port: socket.address().port }
}

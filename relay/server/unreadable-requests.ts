import { type Server, STATUS_CODES } from 'node:http'
import type { Socket } from 'node:net'
import { errorCode } from '../errors.ts'
import type { ProxyOptions } from '../proxy/proxy.ts'

/** Time for the phone to finish sending, since it reads no reply until then. */
const LINGER_MS = 2000

type Refusal = [status: number, reason: string]

const MALFORMED: Refusal = [400, 'it is not valid HTTP']
const REFUSALS: Record<string, Refusal> = {
  HPE_INVALID_METHOD: [400, 'its method is unknown or not in upper case'],
  HPE_HEADER_OVERFLOW: [431, 'its headers are too large'],
}

/** Node's own reply to a malformed request has no body, so in the evidence it would look like the dev server's. */
export function explainUnreadableRequests(server: Server, onRefused: ProxyOptions['onRefused']): void {
  server.on('clientError', (error, socket: Socket) => {
    // Node emits this event again for each further chunk of a refused request.
    if (socket.writableEnded) return
    const code = errorCode(error) ?? ''
    // A parse error may be in the body of a request whose response has begun, and then it is too late to reply.
    const isMalformed = code.startsWith('HPE_') && socket.bytesWritten === 0
    const refusal = REFUSALS[code] ?? (isMalformed ? MALFORMED : undefined)
    if (!refusal || !socket.writable) return void socket.destroy()

    const [status, reason] = refusal
    const body = `Tapline refused this request, because ${reason}.\n`
    onRefused({ path: '/...', reason })
    socket.end(
      `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nCache-Control: no-store\r\n` +
        `Content-Type: text/plain\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
    )
    setTimeout(() => socket.destroy(), LINGER_MS).unref()
  })
}

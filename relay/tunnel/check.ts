import { errorCode, errorMessage } from '../errors.ts'
import type { TunnelContext } from './context.ts'
import { get } from './get.ts'
import { poll } from './wait.ts'

/** Why the address could not be verified as leading to this relay. */
export interface Miss {
  reason: string
  status?: number
}

/** Fetches this relay's nonce through the public address. Any other response, even a 200, is a miss. */
export async function checkAddress(origin: string, context: TunnelContext): Promise<Miss | undefined> {
  const { check, connectTo, ca, timings, signal } = context
  const url = new URL(check.path, origin)
  try {
    const { status, body } = await get(url, { connectTo, ca, timeoutMs: timings.requestMs, signal })
    if (body.includes(check.nonce)) return undefined
    return { status, reason: `${url.host} answered with status ${status}, but not from this relay.` }
  } catch (error) {
    signal.throwIfAborted()
    return { reason: `This computer could not reach ${url.host}: ${describeFailure(error)}.` }
  }
}

/** Checks until the address works. If time runs out, returns the last miss. */
export async function awaitAddress(origin: string, context: TunnelContext): Promise<Miss | undefined> {
  const { timings, signal } = context
  let miss: Miss | undefined
  const serves = async () => {
    miss = await checkAddress(origin, context)
    return !miss
  }
  await poll(serves, { everyMs: timings.verifyPollMs, forMs: timings.verifyMs, signal })
  return miss
}

export function describeFailure(error: unknown): string {
  const code = errorCode(error) ?? ''
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return 'its name did not resolve'
  if (code === 'ECONNREFUSED') return 'the connection was refused'
  if (code === 'ECONNRESET') return 'the connection was cut'
  if (code === 'ETIMEDOUT') return 'it did not answer in time'
  if (/CERT|SIGNATURE/.test(code)) return `its certificate was not accepted (${code})`
  return code || errorMessage(error)
}

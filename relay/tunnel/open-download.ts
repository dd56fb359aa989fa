import { once } from 'node:events'
import http, { type IncomingMessage } from 'node:http'
import https from 'node:https'
import { isIP, type Socket } from 'node:net'
import { connect } from 'node:tls'
import { errorCode, errorMessage } from '../errors.ts'

const MAX_REDIRECTS = 10
const REDIRECTS = [301, 302, 303, 307, 308]

interface DownloadOptions {
  env: NodeJS.ProcessEnv
  signal: AbortSignal
}

const clientFor = (url: URL) => (url.protocol === 'https:' ? https : http)
const bareHost = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '')

/** A GET that follows redirects and honours `HTTPS_PROXY` and `NO_PROXY`, which Node's `fetch` ignores. */
export async function openDownload(address: string, options: DownloadOptions): Promise<IncomingMessage> {
  let url = new URL(address)
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await getOnce(url, options)
    const { statusCode = 0, headers } = response
    if (statusCode === 200) return response
    response.destroy()
    if (!REDIRECTS.includes(statusCode) || !headers.location)
      throw new Error(`the server answered ${statusCode}`)
    url = new URL(headers.location, url)
  }
  throw new Error('it redirects without end')
}

async function getOnce(url: URL, { env, signal }: DownloadOptions): Promise<IncomingMessage> {
  const proxy = proxyFor(url, env)
  const socket = proxy && (await connectThrough(proxy, url, signal))
  const host = bareHost(url)
  const request = clientFor(url).get(url, {
    signal,
    headers: { host: url.host, 'user-agent': 'tapline' },
    ...(socket
      ? { createConnection: () => connect({ socket, host, servername: isIP(host) ? undefined : host }) }
      : { agent: false }),
  })
  // An error after the response has arrived also reaches the response's reader, so it can be ignored here.
  const [response] = await once(
    request.on('error', () => {}),
    'response',
  )
  return response
}

function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const typed = env.https_proxy || env.HTTPS_PROXY
  if (url.protocol !== 'https:' || !typed || isExempt(url, env.no_proxy || env.NO_PROXY)) return undefined
  const address = typed.includes('://') ? typed : `http://${typed}`
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address)
  throw new Error('HTTPS_PROXY is not an http:// or https:// address')
}

function isExempt(url: URL, noProxy = ''): boolean {
  const names = [bareHost(url), `${url.hostname}:${url.port || 443}`]
  return noProxy
    .toLowerCase()
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, ''))
    .some((entry) => entry === '*' || names.some((name) => name === entry || name.endsWith(`.${entry}`)))
}

async function connectThrough(proxy: URL, url: URL, signal: AbortSignal): Promise<Socket> {
  const target = `${url.hostname}:${url.port || 443}`
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64')
  const request = clientFor(proxy).request(proxy.origin, {
    method: 'CONNECT',
    path: target,
    headers: { host: target, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) },
    // Node would check an https:// proxy's certificate against Host, which names the target.
    servername: isIP(bareHost(proxy)) ? '' : proxy.hostname,
    agent: false,
    signal,
  })
  const [{ statusCode }, socket] = await once(request.end(), 'connect').catch((error) => {
    throw new Error(`the proxy ${proxy.host} failed (${errorCode(error) ?? errorMessage(error)})`)
  })
  if (statusCode === 200) return socket
  socket.destroy()
  throw new Error(`the proxy ${proxy.host} answered ${statusCode}`)
}

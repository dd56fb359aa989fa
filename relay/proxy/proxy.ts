import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Duplex } from 'node:stream'
import { errorCode } from '../errors.ts'
import { forwardRequest } from './forward.ts'
import { POLL_HEADER, sendDown, sendRefusal } from './notices.ts'
import { denialReason, originForm } from './paths.ts'
import type { Target } from './target.ts'
import { forwardUpgrade, rejectUpgrade, upgradeDenial } from './upgrade.ts'
import { createUpstream, isListening, OwnPortError } from './upstream.ts'

export interface ProxyOptions {
  /** Can change while running. */
  target(): Target | undefined
  /** A classic script, injected as the first script of every page. */
  probePath: string
  /** Never reach the dev server in an address or a header. */
  secrets: string[]
  /** Tapline's own loopback ports, which are never proxied to. */
  ownPorts(): number[]
  /** A script went to a phone: its path and query, and its ETag or Last-Modified. */
  onServed(url: string, validator: string | undefined): void
  onRefused(refusal: { path: string; reason: string }): void
}

/** The caller authenticates first: what comes through here looks local to the dev server. */
export interface DevServerProxy {
  request(req: IncomingMessage, res: ServerResponse, publicOrigin: string): void
  upgrade(req: IncomingMessage, socket: Duplex, head: Buffer, publicOrigin: string): void
  close(): void
}

export function createProxy(options: ProxyOptions): DevServerProxy {
  const upstream = createUpstream(options.ownPorts)
  const upgraded = new Set<Duplex>()

  function read(req: IncomingMessage) {
    const secrets = options.secrets.filter(Boolean)
    const path = secrets.reduce(
      (text, secret) => text.replaceAll(secret, 'redacted'),
      originForm(req.url ?? '/'),
    )
    const report = (reason: string) => options.onRefused({ path: path.split('?', 1)[0] ?? path, reason })
    return { target: options.target(), path, secrets, report }
  }

  function request(req: IncomingMessage, res: ServerResponse, publicOrigin: string) {
    const { target, path, secrets, report } = read(req)
    const refuse = (reason: string) => {
      report(reason)
      sendRefusal(req, res, reason)
    }
    const onFailure = (error: unknown) => {
      if (res.headersSent) res.destroy()
      else if (error instanceof OwnPortError) refuse(error.message)
      else sendDown(req, res, `${target?.origin} (${errorCode(error) ?? 'no response'})`)
    }

    const denial = denialReason(path)
    if (denial) return refuse(denial)
    if (!target) return sendDown(req, res)
    if (POLL_HEADER in req.headers) return void answerPoll(res, target)
    try {
      const route = { target, publicOrigin, path, secrets }
      const { probePath, onServed } = options
      forwardRequest(upstream, { req, res, route, probePath, onServed, onFailure })
    } catch (error) {
      onFailure(error)
    }
  }

  function upgrade(req: IncomingMessage, socket: Duplex, head: Buffer, publicOrigin: string) {
    upgraded.add(socket)
    socket.on('error', () => socket.destroy()).once('close', () => upgraded.delete(socket))
    const { target, path, secrets, report } = read(req)
    const refuse = (reason: string) => {
      report(reason)
      rejectUpgrade(socket, 403)
    }
    const onFailure = (error: unknown) =>
      error instanceof OwnPortError ? refuse(error.message) : rejectUpgrade(socket, 503)

    const denial = denialReason(path) ?? upgradeDenial(req, publicOrigin)
    if (denial) return refuse(denial)
    if (!target) return rejectUpgrade(socket, 503)
    try {
      forwardUpgrade(upstream, { req, socket, head }, { target, publicOrigin, path, secrets }, onFailure)
    } catch (error) {
      onFailure(error)
    }
  }

  function close() {
    for (const socket of upgraded) socket.destroy()
    upstream.close()
  }

  return { request, upgrade, close }
}

async function answerPoll(res: ServerResponse, target: Target) {
  res.writeHead((await isListening(target)) ? 204 : 503, { 'Cache-Control': 'no-store' }).end()
}

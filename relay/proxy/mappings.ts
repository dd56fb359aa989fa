import type { ShimRoutes } from '../../probes/core/shim-wire.ts'
import type { Target } from '../config.ts'
import { parseTarget, targetPort } from '../dev-server/target.ts'
import { upstreamOrigin } from '../dev-server/upstream.ts'
import { UsageError } from '../errors.ts'

const MAPPED_PATH = /^\/__tapline\/to\/([^/?#]*)\/?(.*)$/s

/** Reads one `--map` value: a port or an origin. */
export function parseMapping(text: string): Target {
  try {
    return { origin: parseTarget(text).origin, path: '/' }
  } catch (error) {
    if (!(error instanceof UsageError)) throw error
    const hint = 'Give a port or an origin, such as --map 3000 or --map https://api.test:8443.'
    throw new UsageError('bad_map', `--map: ${error.message}`, hint)
  }
}

/** Returns the path under which a mapped server is reached on the public address. */
export function mappedPrefix(server: Target): string {
  return `/__tapline/to/${hostAndPort(server)}`
}

/** Splits a path under `mappedPrefix`. `server` is missing when the developer has not listed it. */
export function findMapped(path: string, mapped: Target[]): { server?: Target; path: string } | undefined {
  const [, name, rest] = MAPPED_PATH.exec(path) ?? []
  if (name === undefined) return undefined
  return { server: mapped.find((server) => hostAndPort(server) === name), path: `/${rest}` }
}

export function shimRoutes(app: Target, mapped: Target[]): ShimRoutes {
  const others = mapped.map((server) => [hostAndPort(server), mappedPrefix(server)])
  return { ...Object.fromEntries(others), [hostAndPort(app)]: '' }
}

function hostAndPort(server: Target): string {
  return `${upstreamOrigin(server).hostname}:${targetPort(server)}`
}

import type { Target } from '../../relay/config.ts'
import { parseTarget, targetPort } from '../../relay/dev-server/target.ts'

/** An address that a server has printed. */
export interface Mention {
  target: Target
  /** The printed line labels it as the app's address, as Vite's `Local:` does. */
  isApp: boolean
}

const LOCAL_URL = /\bhttps?:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d{2,5}(?:\/[\w./~%-]*)?/i
const BARE_PORT = /(?:\bport:? |\b(?:localhost|127\.0\.0\.1|0\.0\.0\.0| on ):)(\d{2,5})\b/i
const OF_ANOTHER =
  /prox(?:y|ie)|debugger|inspect|in use|EADDRINUSE|ECONNREFUSED|database|redis|postgres|mongo|mysql/i
const NODE_INSPECTOR_PORT = 9229
/** A command that starts an API and a front end prints both addresses within about this time. */
const SECOND_ADDRESS_MS = 1500
const UNPRINTED_PORT_MS = 3000

export function mentionIn(line: string): Mention | undefined {
  const address = LOCAL_URL.exec(line)?.[0].replace(/\.+$/, '') ?? BARE_PORT.exec(line)?.[1]
  if (!address || OF_ANOTHER.test(line)) return undefined
  try {
    return { target: parseTarget(address), isApp: /\b(?:Local|Loopback):/.test(line) }
  } catch {
    return undefined
  }
}

/**
 * Chooses the address to proxy, or returns undefined if that is not clear yet. If the system can list the command's own
 * ports, only those are accepted: a tunnel must never lead to a server that the command merely mentioned.
 */
export function chooseAddress(
  mentions: Mention[],
  ownPorts: number[] | undefined,
  listeningMs: number,
): Target | undefined {
  const own = mentions.filter(({ target }) => ownPorts?.includes(targetPort(target)) ?? true)
  const chosen = own.find(({ isApp }) => isApp) ?? (listeningMs >= SECOND_ADDRESS_MS ? own[0] : undefined)
  if (chosen) return chosen.target
  const [port, another] = ownPorts?.filter((one) => one !== NODE_INSPECTOR_PORT) ?? []
  return port && !another && listeningMs >= UNPRINTED_PORT_MS ? parseTarget(String(port)) : undefined
}

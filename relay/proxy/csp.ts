import { randomBytes } from 'node:crypto'
import { type Header, rewrite } from './headers.ts'

const POLICY_HEADER = /^content-security-policy(?:-report-only)?$/i
const SCRIPT_DIRECTIVES = ['script-src-elem', 'script-src', 'default-src']
const CONNECT_DIRECTIVES = ['connect-src', 'default-src']
const STRICT_DYNAMIC = "'strict-dynamic'"

/** The smallest change to a page's Content Security Policy that lets the probe run. */
export interface ProbeAllowance {
  /** The nonce for the probe's script tag. */
  nonce: string | undefined
  headers: Header[]
  /** Amends the policy in a `<meta>` tag. Such a tag comes after the probe's script tag. */
  amendMeta(policy: string): string
}

export function allowProbe(headers: Header[], publicOrigin: string, onAmended: () => void): ProbeAllowance {
  const nonce = chooseNonce(headers)
  const { protocol, hostname } = new URL(publicOrigin)
  const socketProtocol = protocol.replace('http', 'ws')
  // Allow only the first path segment: the rest of the path is a secret, and violation reports quote the policy.
  const folder = `${publicOrigin}/__tapline/`
  // CSP has no syntax for an IPv6 address.
  const own = hostname.startsWith('[') ? ["'self'"] : [folder, folder.replace('http', 'ws')]
  const covers = (sources: string[], scheme: string) =>
    has(sources, "'self'") || has(sources, '*') || has(sources, scheme)

  function amend(policy: string, isMeta: boolean): string {
    const withScript = extend(policy, SCRIPT_DIRECTIVES, 'script-src', (sources) => {
      if (nonce && sources.includes(`'nonce-${nonce}'`)) return []
      // Under strict-dynamic a tag needs a nonce, but a script that a running script adds is trusted. A
      // `<meta>` policy starts after the probe's tag, so it needs no change.
      if (has(sources, STRICT_DYNAMIC)) return isMeta ? [] : [`'nonce-${nonce}'`]
      return covers(sources, protocol) ? [] : own.slice(0, 1)
    })
    const withConnect = extend(withScript, CONNECT_DIRECTIVES, 'connect-src', (sources) =>
      own.filter((_, i) => !covers(sources, i === 0 ? protocol : socketProtocol)),
    )
    // The probe loads its card through a Trusted Types policy of this name.
    const amended = extend(withConnect, ['trusted-types'], 'trusted-types', (names) =>
      names.includes('*') || names.includes('tapline') ? [] : ['tapline'],
    )
    if (amended !== policy) onAmended()
    return amended
  }

  const amendList = (list: string) =>
    list
      .split(',')
      .map((policy) => amend(policy, false))
      .join(',')
  return {
    nonce,
    headers: rewrite(headers, (name, value) => (POLICY_HEADER.test(name) ? amendList(value) : value)),
    amendMeta: (policy) => amend(policy, true),
  }
}

/** Prefers the page's own nonce. A new one is a last resort, since any nonce switches 'unsafe-inline' off. */
function chooseNonce(headers: Header[]): string | undefined {
  const sources = headers
    .filter(([name]) => POLICY_HEADER.test(name))
    .flatMap(([, list]) => list.split(','))
    .flatMap((policy) => governing(policy.split(';'), SCRIPT_DIRECTIVES)?.sources ?? [])
  const reused = sources.map((source) => /^'nonce-([\w+/-]+={0,2})'$/.exec(source)?.[1]).find(Boolean)
  return reused ?? (has(sources, STRICT_DYNAMIC) ? randomBytes(16).toString('base64') : undefined)
}

/**
 * Adds the `missing` sources to the directive in force. `default-src` also covers other resource types, so it is
 * copied and not widened.
 */
function extend(
  policy: string,
  fallbacks: string[],
  specific: string,
  missing: (sources: string[]) => string[],
): string {
  const directives = policy.split(';')
  const found = governing(directives, fallbacks)
  const added = found ? missing(found.sources) : []
  if (!found || added.length === 0) return policy

  const sources = [...found.sources.filter((source) => source.toLowerCase() !== "'none'"), ...added].join(' ')
  if (found.name === 'default-src') directives.splice(found.index + 1, 0, ` ${specific} ${sources}`)
  else directives[found.index] = `${found.index ? ' ' : ''}${found.name} ${sources}`
  return directives.join(';')
}

function governing(directives: string[], fallbacks: string[]) {
  const words = directives.map((directive) => directive.trim().split(/\s+/))
  for (const name of fallbacks) {
    const index = words.findIndex(([first]) => first?.toLowerCase() === name)
    if (index >= 0) return { name, index, sources: words[index]?.slice(1) ?? [] }
  }
  return undefined
}

function has(sources: string[], wanted: string): boolean {
  return sources.some((source) => source.toLowerCase() === wanted)
}

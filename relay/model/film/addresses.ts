/** Finds the images, style sheets and fonts that a film refers to. */

const QUOTED = String.raw`"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'`
const CSS_ADDRESS = new RegExp(
  String.raw`(?:url\(\s*(?:${QUOTED}|((?:[^\s"'()\\]|\\.)*))\s*\))|(@import\s*)(?:${QUOTED})`,
  'gi',
)
const ADDRESS_ATTRIBUTES = new Set(['src', 'href', 'xlink:href', 'background'])

export function replaceCssAddresses(css: string, replace: (address: string) => string): string {
  return css.replace(CSS_ADDRESS, (whole, double, single, bare, atImport = '', ...imported) => {
    const written: string = double ?? single ?? bare ?? imported[0] ?? imported[1]
    if (/^(?:data:|#)/i.test(written)) return whole
    return `${atImport}url(${JSON.stringify(replace(written.replace(/\\(.)/g, '$1')))})`
  })
}

/** Parses a `srcset`, in which a URL may contain commas but no spaces. */
export function candidatesIn(srcset: string): { address: string; size: string }[] {
  return [...srcset.matchAll(/([^\s,]\S*?)(?:,+(?=\s|$)|\s+([^,]*)|$)/g)].map(
    ([, address = '', size = '']) => ({
      address,
      size: size.trim(),
    }),
  )
}

function addressesInCss(css: string): string[] {
  const found: string[] = []
  replaceCssAddresses(css, (address) => {
    found.push(address)
    return address
  })
  return found
}

/** Collects every URL in any part of a film. The result may include URLs that the page never loaded. */
export function addressesIn(part: unknown, found = new Set<string>(), key = ''): Set<string> {
  if (typeof part === 'object' && part !== null)
    for (const [name, value] of Object.entries(part)) addressesIn(value, found, name)
  else if (typeof part !== 'string') return found
  else if (ADDRESS_ATTRIBUTES.has(key)) found.add(part)
  else if (key === 'srcset') for (const { address } of candidatesIn(part)) found.add(address)
  else for (const address of addressesInCss(part)) found.add(address)
  return found
}

export function parseAddress(address: string, base: string): URL | undefined {
  try {
    return new URL(address, base)
  } catch {
    return undefined
  }
}

/**
 * The key that a file is stored under: its path and query.
 * Undefined for another site's file, which the proxy never saw.
 */
export function fileKey(address: string, base: string): string | undefined {
  const url = parseAddress(address, base)
  const isOwn = url && /^https?:$/.test(url.protocol) && url.origin === parseAddress('/', base)?.origin
  return isOwn ? url.pathname + url.search : undefined
}

/** The keys of the files that a stored style sheet refers to. */
export function keysInSheet(css: string, key: string, page: string): string[] {
  const base = parseAddress(key, page)?.href ?? page
  return addressesInCss(css).flatMap((address) => fileKey(address, base) ?? [])
}

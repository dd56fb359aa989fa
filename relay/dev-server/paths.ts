/** Dev-server routes that act on the developer's computer. They are matched by prefix, as the servers match them. */
const DENIED: [route: RegExp, reason: string][] = [
  [/\/__(?:open-in-editor|open-stack-frame-in-editor|nextjs_launch-editor)/, 'it opens an editor'],
  [/\/__nextjs_attach-nodejs-inspector/, 'it attaches a debugger'],
  [/\/__nextjs_restart_dev/, 'it restarts the dev server'],
  [/\/__nextjs_source-map/, "it reads the dev server's files"],
  // However a server resolves dot segments, a path that climbs back up to `_next` ends in `..`.
  [/\/_next\/(?:.*\/\.\.\/|\.\.\/)?mcp/, "it is the dev server's MCP endpoint"],
  [/\/(?:webpack|rspack)-dev-server(?![\w-])/, 'it controls the dev server'],
  [/\/__tapline(?:\/|$)/, "it is Tapline's own"],
]

const MAX_DECODINGS = 4

/** The path and query of a request target. If the target is an absolute URL, its host is ignored. */
export function originForm(requestTarget: string): string {
  const path = requestTarget.replace(/^[a-z][a-z\d+.-]*:\/\/[^/?#\\]*/i, '')
  return path.startsWith('/') ? path : `/${path}`
}

/**
 * Says why phones may not request `path`, if they may not.
 * Covers any base path, and any spelling a server might accept.
 */
export function denialReason(path: string): string | undefined {
  const segments = decodePercents(path.split('?', 1)[0] ?? '')
    .toLowerCase()
    .replace(/[\s\p{Cc}]/gu, '')
    .split(/[/\\]/)
  const withoutParameters = segments.map((segment) => segment.split(';', 1)[0] ?? '')
  const plain = `/${withoutParameters.filter((segment) => segment !== '' && segment !== '.').join('/')}`
  return DENIED.find(([route]) => route.test(plain))?.[1]
}

/** Decodes percent escapes to bytes, including nested escapes. Never throws on a malformed escape. */
export function decodePercents(text: string): string {
  let decoded = text
  for (let round = 0; round < MAX_DECODINGS && decoded.includes('%'); round++) {
    decoded = decoded.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
  }
  return decoded
}

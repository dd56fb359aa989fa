/** Recognises the URLs that mini-program hosts give to scripts. */

/** One of the app's scripts, by its path from the app's root, or a bundle of many scripts that the host made. */
export type AppScript = { path: string } | 'bundle'

const HOSTS_OWN =
  /^https?:\/\/lib\/|\/__dev__\/|(?:^|\/)(?:WA[A-Z]\w*|asdebug|tm[ag]-core|af-appx[\w.]*)\.js$/
const BUNDLE =
  /(?:^|\/)(?:app-service|(?:[\w.-]+\.)?appservice(?:\.app)?|index\.worker|get\w+bundle[^/]*)\.js$/
const ROOTS = [
  // WeChat on a phone, and its IDE.
  /^https?:\/\/usr\/+/,
  /^(?:weapp:\/\/\/)?http:\/\/(?:127\.0\.0\.1|localhost):\d+\/appservice\//,
  /^weapp:\/\/\//,
  // Alipay's IDE.
  /^internal:\/\/\//,
  // Douyin's IDE, which also gives bare paths.
  /^http:\/\/(?:127\.0\.0\.1|localhost):\d+\/(?:[^/]+\/)*?app-dist\//,
]
const BARE_PATH = /^[^/\\:<][^:]*\.js$/

/**
 * Returns undefined if no host names scripts in this way. A web page's script may have any name, so unless the stack
 * `isFromMiniProgram`, only the hosts' own URL roots are recognised.
 */
export function appScriptAt(address: string, isFromMiniProgram: boolean): AppScript | 'foreign' | undefined {
  const name = address.replace(/[?#].*/s, '')
  const root = ROOTS.find((pattern) => pattern.test(name))
  if (!root && !isFromMiniProgram) return undefined
  if (HOSTS_OWN.test(name)) return 'foreign'
  if (BUNDLE.test(name)) return 'bundle'
  if (root) return { path: name.replace(root, '') }
  return BARE_PATH.test(name) ? { path: name } : undefined
}

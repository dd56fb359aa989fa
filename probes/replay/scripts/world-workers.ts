/** A request does not say that it is for a worker's script, so this marks the script's path with a cookie. */
import { overrideConstructor } from '../world/override.ts'

/** The cookie's name. */
declare const given: string

for (const name of ['Worker', 'SharedWorker']) {
  overrideConstructor(window, name, (args) => {
    const [address, options] = args
    const { href, pathname } = new URL(address, document.baseURI)
    const type = options?.type === 'module' ? 'module' : 'classic'
    if (!href.startsWith(`${location.origin}/`)) return args
    // biome-ignore lint/suspicious/noDocumentCookie: the request goes out before an asynchronous write would end
    document.cookie = `${given}=${type};Max-Age=9;Path=${pathname}`
    return args
  })
}

import { TRACER } from '../../probes/core/calls-wire.ts'
import type { Target } from '../config.ts'
import { createUpstream } from '../dev-server/upstream.ts'
import { download } from './read-served.ts'
import { isForeignUrl } from './served-files.ts'

const TIME_LIMIT_MS = 4000
const AT_ONCE = 8
const TRACER_CALL = new RegExp(String.raw`${TRACER}(?:\.ran)?\("(\w+)",(\d+)`)

/** The URL of a synthetic stack frame for a traced function. It holds the script's key and the function's number. */
export const TRACED_SITE = /^traced:\/\/(\w+)\/(\d+)$/

/**
 * Finds functions by their text in the dev server's scripts, and returns a one-frame stack for each. A text that occurs
 * twice is left out. The page could not do this itself without fetching its scripts again.
 */
export async function framesOfFunctions(
  texts: string[],
  addresses: string[],
  target: Target,
): Promise<Map<string, string>> {
  const server = { target, upstream: createUpstream(() => []), serves: () => true }
  const urls = addresses.filter((address) => URL.canParse(address)).map((address) => new URL(address))
  // Search only the first URL of each module, which is its latest hot update.
  const modules = urls.map(moduleOf)
  const queue = urls.filter(
    (url, index) => !isForeignUrl(url.pathname) && modules.indexOf(moduleOf(url)) === index,
  )
  const frames = new Map<string, string[]>()
  const traced = new Map<string, string>()
  for (const text of texts) {
    // The server's script does not contain this text, but the tracer's call in the function identifies it.
    const [, key, site] = TRACER_CALL.exec(text) ?? []
    if (key) traced.set(text, `    at traced://${key}/${site}:1:1`)
    else frames.set(text, [])
  }
  const deadline = performance.now() + TIME_LIMIT_MS

  async function search(): Promise<void> {
    for (let url = queue.shift(); url && performance.now() < deadline; url = queue.shift()) {
      const code = (await download(url, server).catch(() => undefined))?.text ?? ''
      for (const [text, found] of frames) {
        for (const offset of new Set([code.indexOf(text), code.lastIndexOf(text)]))
          if (offset >= 0) found.push(`    at ${url.href}:${positionOf(code, offset)}`)
      }
    }
  }

  if (frames.size > 0) await Promise.all(Array.from({ length: AT_ONCE }, search))
  server.upstream.close()
  const unique = [...frames].flatMap(([text, [frame, other]]): [string, string][] =>
    frame && !other ? [[text, frame]] : [],
  )
  return new Map([...traced, ...unique])
}

/** Vite adds `t` to an update's URL. Any other query may select another part of the file, such as a component's style. */
function moduleOf({ pathname, searchParams }: URL): string {
  return JSON.stringify([pathname, [...searchParams].filter(([name]) => name !== 't')])
}

function positionOf(code: string, offset: number): string {
  const lines = code.slice(0, offset).split('\n')
  return `${lines.length}:${(lines.at(-1) ?? '').length + 1}`
}

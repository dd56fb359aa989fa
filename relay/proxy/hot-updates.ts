/** Turbopack sends a hot update's code over its socket, whereas other dev servers make the page fetch it. */
import type { Transform } from 'node:stream'
import { mayHoldOwnCode } from '../instrument/instrumenter.ts'
import { hotModuleUrl } from '../sources/bundle.ts'
import { editTextFrames } from './socket-frames.ts'
import type { Tracing } from './tracing.ts'

interface ModuleEntry {
  code: string
  url: string
  map?: string | null
}

const HOT_SOCKET = /\/_next\/(?:webpack-)?hmr(?:\?|$)/

/**
 * Returns a stream that instruments the hot updates on a socket, or undefined if the socket carries no code.
 */
export function traceHotUpdates(path: string, { instrumenter, copies }: Tracing): Transform | undefined {
  if (!instrumenter || !HOT_SOCKET.test(path)) return undefined
  return editTextFrames(async (text) => {
    if (!text.includes('"turbopack-message"')) return text
    const message: unknown = JSON.parse(text)
    let isChanged = false
    for (const [id, entry] of entriesIn(message)) {
      if (!mayHoldOwnCode(id)) continue
      const { map } = entry
      const { copy, changed } = await instrumenter.instrument({
        url: `/_next/${entry.url}`,
        body: Buffer.from(entry.code),
        mapHeader: map ? 'in the update' : undefined,
        readMap: async () => (map ? { text: map, urlPath: '/' } : undefined),
      })
      copies.note(hotModuleUrl(id), copy)
      if (changed) entry.code = changed.toString()
      isChanged ||= !!changed
    }
    return isChanged ? JSON.stringify(message) : text
  })
}

/**
 * Finds an update's modules, with their ids. The search is recursive, since their depth varies between
 * Next.js versions.
 */
function entriesIn(value: unknown): [id: string, entry: ModuleEntry][] {
  if (!value || typeof value !== 'object') return []
  return Object.entries(value).flatMap(([key, inner]): [string, ModuleEntry][] =>
    typeof inner?.code === 'string' && typeof inner.url === 'string' ? [[key, inner]] : entriesIn(inner),
  )
}

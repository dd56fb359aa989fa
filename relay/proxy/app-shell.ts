import type { IncomingMessage } from 'node:http'
import type { HeadEditor } from './head-editor.ts'

const MAX_WORKERS = 20
const INDEX = /\/(?:index\.html)?$/
const MAY_BE_HTML = /\/[^./]+$|\.html?$/
/** Matches what may come before a document's first tag, and enough of that tag to recognise a whole document. */
const START = /^(?:\s|<!--(?:(?!-->).)*-->)*(?!\s|<!--)(.{9})/s
const MAX_HELD_CHARACTERS = 4096

/**
 * `page` is certainly a whole document. `html` may be a document, or a fragment that the app inserts into
 * one.
 */
export type StoredPage = 'page' | 'html'

export interface ServiceWorkers {
  /** Call this for every request. Returns true if a service worker made the request for its own cache. */
  note(req: IncomingMessage, publicOrigin: string): boolean
  /** Whether the app has registered a service worker. */
  isUsed(): boolean
}

export function watchServiceWorkers(): ServiceWorkers {
  const workers = new Set<string>()
  return {
    note({ headers, url = '/' }, publicOrigin) {
      if (headers['service-worker'] !== 'script')
        return workers.has(headers.referer?.slice(publicOrigin.length) ?? '')
      if (workers.size < MAX_WORKERS) workers.add(url)
      return false
    },
    isUsed: () => workers.size > 0,
  }
}

/**
 * Guesses from its URL whether a service worker's request is for a page. A service worker caches the app's
 * pages with a plain fetch, and shows those copies from then on, so each copy needs the probe.
 */
export function storedPageOf({ url = '/', method }: IncomingMessage): StoredPage | undefined {
  const [path = ''] = url.split('?', 1)
  if (INDEX.test(path)) return 'page'
  return method === 'GET' && MAY_BE_HTML.test(path) ? 'html' : undefined
}

/** Wraps `editor` so that it edits only a whole document, which starts with a doctype or `<html>`. */
export function unlessFragment(editor: HeadEditor): HeadEditor {
  let held = ''
  let isDocument: boolean | undefined
  return {
    write(more) {
      if (isDocument !== undefined) return isDocument ? editor.write(more) : more
      held += more
      const start = START.exec(held.slice(0, MAX_HELD_CHARACTERS))?.[1]
      if (!start && held.length < MAX_HELD_CHARACTERS) return ''
      isDocument = /^<(?:!doctype|html)/i.test(start ?? '')
      const text = held
      held = ''
      return isDocument ? editor.write(text) : text
    },
    end: () => (isDocument ? editor.end() : held),
  }
}

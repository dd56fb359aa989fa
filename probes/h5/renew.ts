import { doNothing } from '../core/text.ts'

const AT_ONCE = 12

/** The instructions for the renewing page, passed as JSON in its URL's fragment. */
export interface Renewal {
  paths: string[]
  /** The path of the app's page to return to. */
  backTo: string
}

/** Refetches these same-origin files, to replace the browser's cached copies. */
export function renewAll(paths: string[]): Promise<unknown> {
  const left = paths.slice()
  function renewNext(): Promise<unknown> | undefined {
    const path = left.pop()
    if (!path) return undefined
    // Vite serves a style sheet as a script unless the request asks for CSS.
    const accept = /\.css(\?|$)/.test(path) ? 'text/css,*/*;q=0.1' : '*/*'
    return fetch(onOwnOrigin(path), { cache: 'reload', headers: { accept } })
      .then((response) => response.blob())
      .catch(doNothing)
      .then(renewNext)
  }
  return Promise.all(Array.from({ length: AT_ONCE }, renewNext))
}

export function onOwnOrigin(path: string): string {
  return `${location.origin}/${path.slice(1)}`
}

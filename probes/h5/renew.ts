import { doNothing } from '../core/text.ts'

const AT_ONCE = 12

/** What the renewing page is told, as JSON in its address's fragment. */
export interface Renewal {
  paths: string[]
  /** The app's page, from its first slash. */
  backTo: string
}

/** Replaces the browser's cached copies of these files of the page's own origin. */
export function renewAll(paths: string[]): Promise<unknown> {
  const left = paths.slice()
  function renewNext(): Promise<unknown> | undefined {
    const path = left.pop()
    if (!path) return undefined
    // Vite sends a style sheet as a script to whoever does not ask for CSS.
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

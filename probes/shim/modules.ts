import { PAUSE_PATH } from '../core/shim-wire.ts'
import { keepListening } from './rewrites.ts'
import { whenLoaded } from './when-loaded.ts'

const STORAGE_KEY = 'tapline:modules'

/**
 * A Quick Tunnel refuses requests past 200 in flight, and a browser never asks twice for a module. So when a large
 * unbundled app fails to load, the page is loaded once more, with its modules preloaded a few at a time.
 */
export function recoverModules(nonce: string): void {
  let hasFailed = false

  function onError({ target }: Event): void {
    if (hasFailed || !(target instanceof HTMLScriptElement) || target.type !== 'module') return
    hasFailed = true
    whenLoaded.then(({ reloadWithList }) => reloadWithList(STORAGE_KEY)).catch(() => {})
  }

  try {
    const modules: string[] | null = JSON.parse(sessionStorage.getItem(STORAGE_KEY) || 'null')
    sessionStorage.removeItem(STORAGE_KEY)
    if (modules) {
      const preloading = whenLoaded.then(({ preload }) => preload(modules, nonce))
      pauseParserFor(preloading, nonce)
    } else keepListening(() => addEventListener('error', onError, true))
  } catch {
    // Without storage, or under Trusted Types, the page loads as it would have.
  }
}

/**
 * Blocks the parser until `work` is done. Only a pending script can do that, so this writes script tags that
 * the proxy serves slowly. Each script fires `resume` when it runs.
 */
function pauseParserFor(work: Promise<void>, nonce: string): void {
  let isDone = false
  let round = 0
  void work.then(() => {
    isDone = true
  })

  function pause(): void {
    const src = `${location.origin}${PAUSE_PATH}?${round++}`
    document.write(`<script id="tapline-pause" src="${src}" nonce="${nonce}"></script>`)
    const script = document.getElementById('tapline-pause') as HTMLElement
    script.addEventListener('resume', () => {
      script.remove()
      if (!isDone) pause()
    })
  }
  pause()
}

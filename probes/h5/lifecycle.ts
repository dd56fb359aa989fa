import type { ProbeModule } from '../core/kernel.ts'
import type { Probe } from '../core/probe.ts'
import { listen } from './dom/rewrites.ts'
import { takeEarlyNotes } from './early/notes.ts'

/** Records when the page is hidden, shown, closed or offline, and suspends or resumes delivery to match. */
export function lifecycleModule(probe: Probe): ProbeModule {
  return {
    records: ['lifecycle'],
    start(kernel) {
      observeLifecycle(probe)
      takeEarlyNotes(kernel)
    },
  }
}

function observeLifecycle(probe: Probe): void {
  if (document.hidden) probe.record('lifecycle', 'hidden')
  listen(probe, document, 'visibilitychange', () => {
    probe.record('lifecycle', document.hidden ? 'hidden' : 'visible')
    // iOS drops a background page's sockets, at times without a close event.
    if (document.hidden) probe.suspend(false)
    else probe.resume()
  })
  listen(probe, window, 'pagehide', () => {
    probe.record('lifecycle', 'pagehide')
    probe.suspend(true)
  })
  listen<PageTransitionEvent>(probe, window, 'pageshow', (event) => {
    if (!event.persisted) return
    probe.record('lifecycle', 'restored')
    probe.resume()
  })
  listen(probe, window, 'online offline', (event) => {
    probe.record('lifecycle', event.type)
    probe.link.reconnect()
  })
  listen(probe, window, 'storage', probe.card.readPause)
}

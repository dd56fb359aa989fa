/** No route intercepts what a page sends as it closes, so such requests would reach the real server. */
let isLeaving = false

export function watchForLeaving(): void {
  function note(event: Event): void {
    if (event.isTrusted)
      isLeaving = event.type === 'pagehide' || (event.type !== 'pageshow' && document.hidden)
  }
  for (const type of ['pagehide', 'pageshow', 'visibilitychange']) addEventListener(type, note, true)
}

export function maySend(): boolean {
  return !isLeaving
}

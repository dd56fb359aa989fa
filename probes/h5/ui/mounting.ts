import { innermostLayer, type TopLayer } from './top-layer.ts'

/** Returns a function that keeps `host` in the document, and above whatever the app has opened. */
export function createMounter(host: HTMLElement, topLayer: TopLayer): () => void {
  let raisedOver: Element | undefined

  return () => {
    const layers = topLayer()
    const topmost = layers[layers.length - 1]
    const layer = innermostLayer(layers)
    // Prefer the shadow root, since a component shows only children that it has a slot for. Otherwise stay
    // outside `<body>`, whose transform would move the badge.
    const parent = layer?.shadowRoot || layer || document.documentElement
    const isMounted = host.parentNode === parent
    if (!isMounted) parent.appendChild(host)
    hideFromSibling(host)
    if (isMounted && topmost === raisedOver) return
    raisedOver = topmost
    host.removeAttribute('popover')
    if (!topmost || !host.showPopover) return
    // As a popover, the badge is in front of everything opened earlier, and a dialog can neither clip nor shift it.
    host.popover = 'manual'
    host.showPopover()
  }
}

/**
 * Makes the previous sibling's `nextSibling` skip the badge. React 18 walks a document by that property, and
 * refuses to hydrate an `<html>` with a child that the server did not render. React would accept the badge
 * inside `<body>`, but there the app's styles and dialogs would affect it.
 */
function hideFromSibling(host: HTMLElement): void {
  const sibling = host.previousSibling
  if (sibling?.nextSibling !== host) return
  Object.defineProperty(sibling, 'nextSibling', {
    configurable: true,
    get() {
      const next = Reflect.get(Object.getPrototypeOf(sibling), 'nextSibling', sibling)
      return next === host ? host.nextSibling : next
    },
  })
}

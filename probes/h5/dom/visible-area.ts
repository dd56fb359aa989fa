/** The visible part of the page, in the coordinates of `getBoundingClientRect` and `elementsFromPoint`. */
export function visibleArea(): { left: number; top: number; width: number; height: number } {
  const {
    offsetLeft = 0,
    offsetTop = 0,
    width = innerWidth,
    height = innerHeight,
  } = window.visualViewport || {}
  // WebKit, and so every browser on iOS, measures from the visual viewport already (WebKit bug 170981).
  const isWebKit = navigator.vendor === 'Apple Computer, Inc.'
  return isWebKit ? { left: 0, top: 0, width, height } : { left: offsetLeft, top: offsetTop, width, height }
}

/** The size that the page is laid out for. On an iPhone, `innerWidth` shrinks as the person zooms in. */
export function layoutViewport(): [width: number, height: number] {
  const { width = 0, height = 0, scale = 1 } = window.visualViewport || {}
  if (scale <= 1) return [innerWidth, innerHeight]
  return [Math.max(innerWidth, Math.round(width * scale)), Math.max(innerHeight, Math.round(height * scale))]
}

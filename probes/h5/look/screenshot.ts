import { domToCanvas } from 'modern-screenshot'
import { INDICATOR_TAG } from '../dom/elements.ts'
import { encodeImage } from '../dom/images.ts'
import { layoutViewport } from '../dom/visible-area.ts'
import { keepPinnedInPlace } from './pinned.ts'
import { hidePrivate, isShown } from './unseen.ts'

/**
 * Draws the viewport from the DOM. The picture is approximate: it has no keyboard, browser bars or cross-origin frames.
 */
export async function drawScreen(): Promise<Blob> {
  const root = document.documentElement
  const [width, height] = layoutViewport()
  const pinned = keepPinnedInPlace()
  const privacy = hidePrivate(root)
  const canvas = await domToCanvas(root, {
    width,
    height,
    scale: Math.min(window.devicePixelRatio || 1, 2),
    timeout: 5000,
    backgroundColor: pageColour(),
    features: { restoreScrollPosition: true },
    filter(node) {
      if ((node as Element).localName === INDICATOR_TAG) return false
      if (!isShown(node) || !privacy.beforeCopy(node)) return false
      pinned.beforeCopy(node)
      return true
    },
    onCloneEachNode(copy) {
      hideTyping(copy)
      privacy.afterCopy(copy)
      pinned.afterCopy(copy)
    },
    onCloneNode: pinned.finish,
  })
  return encodeImage(canvas, canvas.width, canvas.height)
}

function pageColour(): string {
  const colours = [document.documentElement, document.body].map(
    (element) => getComputedStyle(element).backgroundColor,
  )
  return colours.find((colour) => colour !== 'rgba(0, 0, 0, 0)') || '#fff'
}

/** The card promises that typing is not recorded, so fields show only that they hold something. */
function hideTyping(clone: Node): void {
  if (!(clone instanceof Element)) return
  if (clone.matches('[contenteditable]:not([contenteditable=false])') && clone.textContent)
    clone.textContent = '••••'
  if (clone.matches('textarea') && (clone.textContent || clone.getAttribute('value')))
    clone.textContent = '••••'
  if (clone.matches('input:not([type=button]):not([type=submit]),textarea') && clone.getAttribute('value')) {
    clone.setAttribute('value', '••••')
  }
}

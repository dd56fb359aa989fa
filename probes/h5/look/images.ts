import { domToCanvas } from 'modern-screenshot'
import { INDICATOR_TAG } from '../elements.ts'
import { keepPinnedInPlace } from './pinned.ts'

/** Under the relay's limit for a request. */
const MAX_IMAGE_BYTES = 900000
const MAX_SIDE_PX = 2000

/** Draws what is in the viewport from the DOM. It is a likeness: no keyboard, browser bars or foreign frames. */
export async function drawScreen(): Promise<Blob> {
  const root = document.documentElement
  const pinned = keepPinnedInPlace()
  const canvas = await domToCanvas(root, {
    width: innerWidth,
    height: innerHeight,
    scale: Math.min(window.devicePixelRatio || 1, 2),
    timeout: 5000,
    backgroundColor: pageColour(),
    features: { restoreScrollPosition: true },
    filter(node) {
      if ((node as Element).localName === INDICATOR_TAG) return false
      pinned.beforeCopy(node)
      return true
    },
    onCloneEachNode(copy) {
      hideTyping(copy)
      pinned.afterCopy(copy)
    },
    onCloneNode: pinned.finish,
  })
  return encode(canvas, canvas.width, canvas.height)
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

/** Makes a screenshot from the person's gallery small enough to send. That also drops its location and other tags. */
export async function shrinkImage(file: Blob): Promise<Blob> {
  if (typeof createImageBitmap === 'function') {
    const bitmap = await createImageBitmap(file)
    return encode(bitmap, bitmap.width, bitmap.height)
  }
  const image = new Image()
  await new Promise((resolve, reject) => {
    image.onload = resolve
    image.onerror = reject
    image.src = URL.createObjectURL(file)
  })
  URL.revokeObjectURL(image.src)
  return encode(image, image.naturalWidth, image.naturalHeight)
}

async function encode(source: CanvasImageSource, width: number, height: number): Promise<Blob> {
  for (let scale = Math.min(1, MAX_SIDE_PX / Math.max(width, height)); ; scale *= 0.7) {
    const canvas = Object.assign(document.createElement('canvas'), {
      width: width * scale,
      height: height * scale,
    })
    canvas.getContext('2d')?.drawImage(source, 0, 0, canvas.width, canvas.height)
    const blob = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, 'image/jpeg', 0.85))
    if (!blob) throw new Error('The browser could not encode the image')
    if (blob.size <= MAX_IMAGE_BYTES) return blob
  }
}

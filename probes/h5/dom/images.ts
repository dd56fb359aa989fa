/** Stays under the relay's size limit for a request. */
const MAX_IMAGE_BYTES = 900000
const MAX_SIDE_PX = 2000

export async function decodeImage(file: Blob): Promise<ImageBitmap | HTMLImageElement> {
  // `createImageBitmap` needs no `blob:` URL, which the page's Content Security Policy could forbid.
  if (typeof createImageBitmap === 'function') return createImageBitmap(file)
  const image = new Image()
  await new Promise((resolve, reject) => {
    image.onload = resolve
    image.onerror = reject
    image.src = URL.createObjectURL(file)
  })
  URL.revokeObjectURL(image.src)
  return image
}

export function toBase64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(String(reader.result).split(',')[1] as string)
    reader.onerror = reject
    reader.readAsDataURL(blob)
  })
}

export function fromBase64(jpeg: string): Blob {
  const bytes = new Uint8Array(Array.from(atob(jpeg), (character) => character.charCodeAt(0)))
  return new Blob([bytes], { type: 'image/jpeg' })
}

/** Encodes a JPEG, and shrinks it until it fits in `maxBytes`. */
export async function encodeImage(
  source: CanvasImageSource,
  width: number,
  height: number,
  maxBytes = MAX_IMAGE_BYTES,
): Promise<Blob> {
  for (let scale = Math.min(1, MAX_SIDE_PX / Math.max(width, height)); ; scale *= 0.7) {
    const canvas = Object.assign(document.createElement('canvas'), {
      width: width * scale,
      height: height * scale,
    })
    canvas.getContext('2d')?.drawImage(source, 0, 0, canvas.width, canvas.height)
    const blob = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, 'image/jpeg', 0.85))
    if (!blob) throw new Error('The browser could not encode the image')
    if (blob.size <= maxBytes) return blob
  }
}

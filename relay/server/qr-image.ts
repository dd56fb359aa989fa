import { PNG } from 'pngjs'
import { encode } from 'uqr'

const PIXELS_PER_MODULE = 10

/** Black on white, with the margin of four modules that scanners need. */
export function qrPng(url: string): Buffer {
  const { data: modules, size } = encode(url, { border: 4, ecc: 'M' })
  const side = size * PIXELS_PER_MODULE
  const image = new PNG({ width: side, height: side })
  const moduleAt = (pixel: number): number => Math.floor(pixel / PIXELS_PER_MODULE)
  image.data = Buffer.alloc(side * side)
  for (let y = 0; y < side; y++) {
    for (let x = 0; x < side; x++) image.data[y * side + x] = modules[moduleAt(y)]?.[moduleAt(x)] ? 0 : 255
  }
  return PNG.sync.write(image, { colorType: 0, inputColorType: 0, inputHasAlpha: false, filterType: 2 })
}

import { readFileSync } from 'node:fs'
import { PNG } from 'pngjs'

export const RED = [220, 20, 60]
export const GREEN = [0, 160, 80]
export const BLUE = [0, 80, 220]
export const FINGER = [229, 38, 138]

export function solidPng(colour: number[]) {
  const png = new PNG({ width: 8, height: 8 })
  for (let at = 0; at < png.data.length; at += 4) png.data.set([...colour, 255], at)
  return PNG.sync.write(png)
}

/** How many pixels of a PNG, given as a file or as bytes, have this colour. */
export function pixelsOf(picture: string | Buffer, colour: number[]) {
  const { data } = PNG.sync.read(typeof picture === 'string' ? readFileSync(picture) : picture)
  let count = 0
  for (let at = 0; at < data.length; at += 4)
    if (colour.every((part, index) => Math.abs(data[at + index] - part) < 8)) count++
  return count
}

/** `stageIn` locates the frame that plays a film, and `filmIn` the recorded page inside that frame. */
export const stageIn = (holder) => holder.frameLocator('iframe').frameLocator('iframe')
export const filmIn = (holder) => stageIn(holder).frameLocator('iframe')

export const isSnapshot = ({ kind, name }) => kind === 'film' && name === 'snapshot'

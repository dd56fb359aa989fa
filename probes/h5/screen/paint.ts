/** Works out from an element's style how it is painted. */

export interface Box {
  left: number
  top: number
  right: number
  bottom: number
}

type Background = Pick<
  CSSStyleDeclaration,
  'backgroundColor' | 'backgroundImage' | 'backgroundRepeat' | 'backgroundSize'
>

export const FAINTEST = 0.1
export const OPAQUE = 0.9
/** Two colours count as the same if no channel differs by more than this, out of 255. */
const SAME_COLOUR = 6
const QUICK_FADE_MS = 500

export function overlap(a: Box, b: Box): Box {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  }
}

/** A box of one pixel has no area, because text for screen readers is clipped to that size. */
export const hasArea = ({ left, top, right, bottom }: Box): boolean =>
  right - left > 1.5 && bottom - top > 1.5

export const alphaOf = (colour: string): number =>
  Number(/^rgba\(.*, ([\d.]+)\)$|\/ ([\d.]+)\)$/.exec(colour)?.slice(1).find(Boolean) ?? 1)

export function isSameColour(a: string, b: string): boolean {
  const [one, other] = [a, b].map((colour) => /^rgba?\((\d+), (\d+), (\d+)/.exec(colour)?.slice(1))
  if (!one || !other) return a === b
  return one.every((channel, index) => Math.abs(Number(channel) - Number(other[index])) <= SAME_COLOUR)
}

/** Whether a background hides all that lies behind its box. */
export function isOpaque(style: Background): boolean {
  if (alphaOf(style.backgroundColor) > OPAQUE) return true
  const image = style.backgroundImage
  if (image === 'none') return false
  const fills = style.backgroundRepeat === 'repeat' || /^(cover|100% 100%)/.test(style.backgroundSize)
  if (/url\(/.test(image)) return fills
  const colours: string[] = image.match(/\w+\([^()]*\)/g) || []
  return (fills || style.backgroundSize === 'auto') && colours.every((colour) => alphaOf(colour) > OPAQUE)
}

/** The bounding box of what a `clip-path` leaves visible. An unknown shape is taken to clip nothing. */
export function leftByClipPath(clipPath: string, box: Box): Box {
  const [, shape, values = ''] = /^(\w+)\(([^()]*)\)/.exec(clipPath) || []
  const [width, height] = [box.right - box.left, box.bottom - box.top]
  const pixels = (length: string, whole: number): number =>
    Number.parseFloat(length) * (length.endsWith('%') ? whole / 100 : 1)
  if (shape === 'inset') {
    const [top = '0', right = top, bottom = top, left = right] = values.replace(/ round.*/, '').split(' ')
    return {
      left: box.left + pixels(left, width),
      top: box.top + pixels(top, height),
      right: box.right - pixels(right, width),
      bottom: box.bottom - pixels(bottom, height),
    }
  }
  if (shape === 'polygon') {
    const points = values.split(', ').map((point) => point.split(' '))
    const along = (axis: number, start: number, whole: number): number[] =>
      points
        .filter((point) => point.length === 2)
        .map((point) => start + pixels(point[axis] as string, whole))
    const [xs, ys] = [along(0, box.left, width), along(1, box.top, height)]
    return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) }
  }
  const isPoint = (shape === 'circle' || shape === 'ellipse') && Number.parseFloat(values) === 0
  return isPoint ? { ...box, right: box.left } : box
}

export function hasPseudoElement(element: Element): boolean {
  return ['::before', '::after'].some(
    (pseudo) => !/^(none|normal)?$/.test(getComputedStyle(element, pseudo).content),
  )
}

/**
 * Whether a quick fade-in is running. The browser finishes it off the main thread, so on a busy page there
 * may be no later chance to see the element.
 */
export function isFadingIn(element: Element): boolean {
  return (element.getAnimations?.() || []).some(({ effect, playState, playbackRate }) => {
    if (!effect || playState !== 'running' || playbackRate <= 0) return false
    const { delay, endTime, direction } = effect.getComputedTiming()
    if (delay || Number(endTime) > QUICK_FADE_MS || direction !== 'normal') return false
    const frames = (effect as KeyframeEffect).getKeyframes()
    const isFaint = (frame?: ComputedKeyframe): boolean => Number(frame?.opacity ?? 1) < FAINTEST
    const last = frames.filter(({ computedOffset }) => computedOffset === 1)
    return isFaint(frames[0]) && !last.some(isFaint)
  })
}

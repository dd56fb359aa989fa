import type { Box } from './paint.ts'

export const ELLIPSIS = '…'

/** The box at which an element permanently clips its text. A box that scrolls has no such cut. */
export interface Cut extends Box {
  hasEllipsis: boolean
}

export function cutOf(style: CSSStyleDeclaration, box: Box): Cut | undefined {
  if (/auto|scroll/.test(style.overflow)) return undefined
  const hasEllipsis = style.textOverflow === 'ellipsis'
  const padding = hasEllipsis ? Number.parseFloat(style.paddingRight) || 0 : 0
  return { left: box.left, top: box.top, right: box.right - padding, bottom: box.bottom, hasEllipsis }
}

/** How many of the first `length` characters of a text are drawn. */
export function charactersWithin(cut: Cut, node: Text, length: number, fontSize: number): number {
  const range = document.createRange()
  function fits(count: number, spare: number): boolean {
    range.setStart(node, 0)
    range.setEnd(node, count)
    const { left, right, bottom, width } = range.getBoundingClientRect()
    // A line counts as readable if its upper half is visible.
    return (
      width === 0 ||
      (left >= cut.left - 1 && right + spare <= cut.right + 1 && bottom - fontSize * 0.6 <= cut.bottom)
    )
  }
  if (fits(length, 0)) return length
  const isOneLine = range.getBoundingClientRect().height < fontSize * 2
  const spare = cut.hasEllipsis && isOneLine ? fontSize : 0
  let [fitting, tooMany] = [0, length]
  while (tooMany - fitting > 1) {
    const middle = Math.floor((fitting + tooMany) / 2)
    if (fits(middle, spare)) fitting = middle
    else tooMany = middle
  }
  return fitting
}

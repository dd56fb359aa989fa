import { CONTROLS, elementsAt, labelOf, selectorOf } from '../dom/elements.ts'
import { drawsNothing, fadedBy, isDrawnControl } from '../dom/transparency.ts'

export interface Cover {
  selector: string
  why: string
  control: string
  label: string
}

/** Describes the cover if `target` is an invisible element that took a press meant for a visible control beneath it. */
export function coverAt(target: Element, x: number, y: number): Cover | undefined {
  const isFaded = !!fadedBy(target)
  // An element that paints nothing inside a visible control is part of that control, not a cover.
  if (!isFaded && (!drawsNothing(target) || isDrawnControl(target.closest(CONTROLS)))) return undefined
  // Apps often put an invisible native field over a styled copy of it, on purpose.
  if (target.matches('input,select,label')) return undefined
  for (const below of elementsAt(x, y)) {
    if (below === target || fadedBy(below)) continue
    const control = below.closest(CONTROLS)
    if (control && !control.contains(target)) {
      const why = isFaded ? 'its opacity is 0' : 'it draws nothing'
      return { selector: selectorOf(target), why, control: selectorOf(control), label: labelOf(control) }
    }
    if (!drawsNothing(below)) return undefined
  }
  return undefined
}

import { CONTROLS, elementsAt, labelOf, selectorOf } from '../dom/elements.ts'
import { drawsNothing, fadedBy } from '../dom/transparency.ts'

export interface Cover {
  selector: string
  why: string
  control: string
  label: string
}

/** Says so if a press on `target` was taken from a control that the person saw at that point. */
export function coverAt(target: Element, x: number, y: number): Cover | undefined {
  const isFaded = !!fadedBy(target)
  // Within a control that can be seen, a bare box is only a part of it.
  if (!isFaded && (!drawsNothing(target) || isWithinDrawnControl(target))) return undefined
  // A native field is often laid unseen over its styled likeness, on purpose.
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

function isWithinDrawnControl(target: Element): boolean {
  const control = target.closest(CONTROLS)
  return !!control && (control.childElementCount > 0 || !drawsNothing(control))
}

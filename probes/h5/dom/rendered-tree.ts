/** A node's parent as it is rendered, across slots and shadow roots. */
export function parentOf(node: Node): Node | null {
  return (node as Element).assignedSlot || node.parentNode || (node as ShadowRoot).host || null
}

/** Whether `inner` is `outer`, or is rendered inside it. */
export function holds(outer: Element, inner: Node | null): boolean {
  for (let node = inner; node; node = parentOf(node)) if (node === outer) return true
  return false
}

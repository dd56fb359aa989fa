interface SheetNode {
  id: number
  attributes?: Record<string, unknown>
  childNodes?: SheetNode[]
}

interface Change {
  node?: SheetNode
  adds?: { node?: SheetNode }[]
  attributes?: SheetNode[]
}

/** A browser serialises `font: 1em var(--face); font-size: 2em` with the shorthand's other properties empty. */
const LOST_VALUE = /: ;/

/**
 * rrweb copies a style sheet as the browser serialises it, which can lose values. In that case this
 * substitutes the `<style>`'s own text, or the `<link>`'s URL,
 * by which the player finds the file that went through the proxy.
 */
export function restoreWrittenSheets(change: Change, nodeOf: (id: number) => Node | null): void {
  function restore({ id, attributes, childNodes }: SheetNode): void {
    childNodes?.forEach(restore)
    if (!attributes?._cssText || !LOST_VALUE.test(String(attributes._cssText))) return
    const owner = nodeOf(id) as HTMLLinkElement | null
    if (owner?.href) attributes.href = owner.href
    else if (owner?.textContent?.trim())
      attributes._cssText = Array.from(owner.childNodes, (text) => text.textContent).join('/* rr_split */')
  }

  for (const { node } of [change, ...(change.adds || [])]) if (node) restore(node)
  change.attributes?.forEach(restore)
}

const PINNED = /^(fixed|sticky)$/

/**
 * A screenshot cannot scroll, so its contents are shifted instead, which would also shift fixed and sticky
 * elements. This redraws each of them at its position on the screen. Call the three hooks as the page is cloned.
 */
export function keepPinnedInPlace(): {
  beforeCopy(original: Node): void
  afterCopy(copy: Node): void
  finish(root: Node): void
} {
  const ancestors: HTMLElement[] = []
  const lifted: HTMLElement[] = []
  return {
    beforeCopy(original) {
      if (original instanceof HTMLElement && PINNED.test(getComputedStyle(original).position))
        ancestors.push(original)
    },
    afterCopy(copy) {
      if (!(copy instanceof HTMLElement) || !PINNED.test(copy.style.position)) return
      const original = ancestors.pop()
      if (!original || original.checkVisibility?.({ checkOpacity: true }) === false) return
      const { left, top, width, height } = original.getBoundingClientRect()
      if (!width || !height) return
      const again = copy.cloneNode(true) as HTMLElement
      again.style.cssText += `;position:fixed;margin:0;transform:none;translate:none;box-sizing:border-box;right:auto;bottom:auto;left:${left}px;top:${top}px;width:${width}px;height:${height}px`
      // Insert the element before its pinned descendants, which must be drawn over it.
      lifted.splice(lifted.length - copy.querySelectorAll('[data-lifted]').length, 0, again)
      copy.setAttribute('data-lifted', '')
      // The copy is hidden and not removed, because a sticky element takes up space in the layout.
      copy.style.opacity = '0'
    },
    finish(root) {
      for (const element of lifted) root.appendChild(element)
    },
  }
}

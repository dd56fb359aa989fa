import type { StyleRule } from '../../core/replay/world.ts'
import { overrideMethod } from './override.ts'

/** Rewrites CSS that is inline or created by a script. The kit rewrites CSS files. */
export function rewriteStyles(rules: StyleRule[]): void {
  const patterns = rules.map(([pattern, replacement]) => [new RegExp(pattern, 'gi'), replacement] as const)
  const rewritten = (css: string): string =>
    patterns.reduce((text, [pattern, by]) => text.replace(pattern, by), css)

  function rewriteWithin(node: Node): void {
    if (node instanceof Text && node.parentElement?.localName === 'style') {
      const css = rewritten(node.data)
      if (css !== node.data) node.data = css
    }
    if (node instanceof Element) rewriteAttribute(node)
    for (let child = node.firstChild; child; child = child.nextSibling) rewriteWithin(child)
  }

  function rewriteAttribute(element: Element): void {
    const css = element.getAttribute('style')
    if (css && rewritten(css) !== css) element.setAttribute('style', rewritten(css))
  }

  const observer = new MutationObserver((changes) => {
    for (const { type, target, addedNodes } of changes) {
      if (type === 'attributes') rewriteAttribute(target as Element)
      else for (const node of type === 'childList' ? addedNodes : [target]) rewriteWithin(node)
    }
  })
  const everything = { subtree: true, childList: true, characterData: true, attributeFilter: ['style'] }
  observer.observe(document, everything)
  overrideMethod(Element.prototype, 'attachShadow', (original, args) => {
    const root = original(...args)
    observer.observe(root, everything)
    return root
  })

  const takingCss: [object, string][] = [
    [window, 'matchMedia'],
    [CSSStyleSheet.prototype, 'insertRule'],
    [CSSStyleSheet.prototype, 'replace'],
    [CSSStyleSheet.prototype, 'replaceSync'],
  ]
  for (const [owner, name] of takingCss)
    overrideMethod(owner, name, (original, [css, ...rest]) => original(rewritten(`${css}`), ...rest))
}

/** Sets the root font size with zero specificity, so that any size that the app sets wins. */
export function setRootSize(percent: number): void {
  const sheet = new CSSStyleSheet()
  sheet.replaceSync(`:where(html){font-size:${percent}%}`)
  document.adoptedStyleSheets = [sheet]
}

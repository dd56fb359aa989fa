/**
 * The card is built with DOM calls and style properties, because a strict Content Security Policy blocks
 * `<style>` even in a shadow root, and Trusted Types block `innerHTML`. This also means that no text can become markup.
 */
export type Child = Node | string | false | undefined

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  style: string,
  children: Child[] = [],
  attributes: Record<string, string> = {},
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag)
  node.style.cssText = `box-sizing:border-box;${style}`
  for (const name of Object.keys(attributes)) node.setAttribute(name, attributes[name] as string)
  return fill(node, children)
}

export function fill<Parent extends Node>(parent: Parent, children: Child[]): Parent {
  parent.textContent = ''
  for (const child of children) {
    if (child) parent.appendChild(typeof child === 'string' ? document.createTextNode(child) : child)
  }
  return parent
}

/** Translucent, so they suit both themes. */
export const BORDER = '1px solid rgba(128,128,128,.35)'
export const WELL = 'rgba(128,128,128,.12)'

const LIGHT = {
  paper: '#fff',
  ink: '#16181d',
  soft: '#596070',
  accent: '#1d5bd8',
  good: '#12783c',
  bad: '#c0262d',
}
const DARK = {
  paper: '#1d2026',
  ink: '#f3f4f6',
  soft: '#a6adba',
  accent: '#8ab4ff',
  good: '#5fd68b',
  bad: '#ff8f8f',
}
export type Theme = typeof LIGHT

export function currentTheme(): Theme {
  return matchMedia('(prefers-color-scheme:dark)').matches ? DARK : LIGHT
}

export const BUTTON = 'font:inherit;margin:0;cursor:pointer;touch-action:manipulation;'

export function surface({ paper, ink }: Theme): string {
  return `pointer-events:auto;background:${paper};color:${ink};border:${BORDER};box-shadow:0 4px 20px rgba(0,0,0,.2);`
}

export function textButton(
  text: string,
  style: string,
  attributes: Record<string, string>,
  onTap: () => void,
): HTMLElement {
  const node = element('button', BUTTON + style, [text], attributes)
  node.onclick = () => onTap()
  return node
}

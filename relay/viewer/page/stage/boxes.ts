/** Draws what was not recorded as labelled boxes. */
import { PRIVATE_MARK } from '../../../model/film/clean.ts'

const FOREIGN_MARK = 'data-tapline-foreign'

/** The box is translucent, because a canvas often covers the whole page. */
function box(label: string): string {
  const width = label.length * 8 + 16
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="20"><rect width="100%" height="100%" rx="10" fill="#555c68"/><text x="50%" y="14" text-anchor="middle" font-family="sans-serif" font-size="12" fill="#fff">${label}</text></svg>`
  return `background:url("data:image/svg+xml,${encodeURIComponent(svg)}") center no-repeat,repeating-linear-gradient(135deg,#8883 0 6px,#8881 6px 12px)!important;box-shadow:inset 0 0 0 1px #8888!important`
}

// With no scripts, a canvas is an ordinary inline element. The layer lets the page's own sizes win.
const STYLE = `@layer tapline{
canvas{display:inline-block;width:calc(var(--tapline-width)*1px);aspect-ratio:var(--tapline-width)/var(--tapline-height)}
[${PRIVATE_MARK}]{box-sizing:border-box!important}
:is(span,a,b,i,em,strong,code,label,small,time)[${PRIVATE_MARK}]{display:inline-block;vertical-align:bottom}
*{scrollbar-width:none!important;scroll-behavior:auto!important}
noscript,canvas>*{display:none!important}
canvas{contain:size;color:transparent!important;${box('Canvas: not recorded')}}
video{${box('Video: not recorded')}}
[${FOREIGN_MARK}]{${box('Frame: not recorded')}}
[${PRIVATE_MARK}]{${box('Private')}}
}`

const styles = new WeakMap<Node, HTMLStyleElement>()

export function drawBoxes(
  root: Document | ShadowRoot,
  isFilmed: (frame: HTMLIFrameElement) => boolean,
): void {
  if (!styles.get(root)?.isConnected) {
    const style = document.createElement('style')
    style.textContent = STYLE
    styles.set(root, style)
    // In a shadow root, add the style last, because `:first-child` is styled more often than `:last-child`.
    if ('host' in root) root.append(style)
    else root.documentElement?.prepend(style)
  }
  for (const canvas of root.querySelectorAll('canvas')) {
    canvas.style.setProperty('--tapline-width', String(canvas.width))
    canvas.style.setProperty('--tapline-height', String(canvas.height))
  }
  for (const frame of root.querySelectorAll('iframe')) frame.toggleAttribute(FOREIGN_MARK, !isFilmed(frame))
}

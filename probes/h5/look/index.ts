import { boxOf, labelOf, selectorOf, visibilityOf } from '../elements.ts'
import { drawScreen, shrinkImage } from './images.ts'

const STYLES =
  'display position z-index visibility opacity overflow pointer-events touch-action transform margin padding color background-color font-size line-height'
const MAX_ELEMENTS = 5

/** What the probe loads only when it is first asked to look at the page. */
const look = {
  drawScreen,
  shrinkImage,
  inspect(selector: string): object {
    const found = Array.from(document.querySelectorAll(selector))
    return {
      count: found.length,
      viewport: [innerWidth, innerHeight],
      elements: found.slice(0, MAX_ELEMENTS).map(inspect),
    }
  },
}
export type Look = typeof look

function inspect(element: Element): object {
  const computed = getComputedStyle(element)
  const style: Record<string, string> = {}
  for (const name of STYLES.split(' ')) style[name] = computed.getPropertyValue(name)
  const about = { selector: selectorOf(element), label: labelOf(element), box: boxOf(element), style }
  return Object.assign(about, visibilityOf(element), element.matches(':disabled') && { disabled: true })
}

// Handed over on the script element, which leaves no name in the app's global scope.
Object.assign(document.currentScript as object, { look })

import type { Commands } from '../../core/wire.ts'
import { labelOf, selectorOf } from '../dom/elements.ts'
import { layoutViewport } from '../dom/visible-area.ts'
import { type ListenerKernel, listenersOf } from './listeners.ts'
import { readSheets, rulesFor } from './rules.ts'
import { safeAreaOverlap, scrollerOf } from './surroundings.ts'
import { boxOf, presenceOf, visibilityOf } from './visibility.ts'

const STYLES =
  'display position z-index visibility opacity overflow pointer-events touch-action transform margin padding color background-color font-size line-height'
const MAX_ELEMENTS = 5
const MAX_SCRIPTS = 300

export function inspect(selector: string, kernel: ListenerKernel): Commands['inspect']['result'] {
  const found = Array.from(document.querySelectorAll(selector))
  const { rules, unreadable } = readSheets()
  const elements = found.slice(0, MAX_ELEMENTS).map((element) => ({
    ...describe(element),
    scroller: scrollerOf(element),
    safeArea: safeAreaOverlap(element),
    listeners: listenersOf(element, kernel),
    rules: rulesFor(element, rules),
  }))
  const result = {
    count: found.length,
    viewport: layoutViewport(),
    zoom: Math.round((window.visualViewport?.scale || 1) * 100) / 100,
    elements,
    unreadableSheets: unreadable,
    seesAddedListeners: !!kernel.early,
    // The relay searches these scripts for the listeners that have no stack.
    scripts: elements.some(({ listeners }) => listeners.some(({ stack }) => !stack)) ? scriptAddresses() : [],
    loadedMsAgo: Math.round(performance.now()),
  }
  // The round trip drops undefined fields, which `capture` would otherwise record as "[undefined]".
  return JSON.parse(JSON.stringify(result))
}

function describe(element: Element): object {
  const computed = getComputedStyle(element)
  const style: Record<string, string> = {}
  for (const name of STYLES.split(' ')) style[name] = computed.getPropertyValue(name)
  return {
    selector: selectorOf(element),
    label: labelOf(element),
    box: boxOf(element),
    style,
    ...visibilityOf(element),
    ...presenceOf(element),
    disabled: element.matches(':disabled') || undefined,
  }
}

/** The app's script URLs, newest first, because a hot update replaces the earlier version. */
function scriptAddresses(): string[] {
  const tags = Array.from(document.querySelectorAll('script'), ({ src }) => src)
  const fetched = performance.getEntriesByType('resource').map(({ name }) => name)
  const isOwnScript = (url: string): boolean =>
    /\.([cm]?[jt]sx?|vue|svelte)(\?|$)/.test(url) && !/node_modules|\/__tapline\//.test(url)
  return Array.from(new Set([...tags, ...fetched].filter(isOwnScript)))
    .reverse()
    .slice(0, MAX_SCRIPTS)
}

import type { Kernel } from '../../core/kernel.ts'
import { INDICATOR_TAG } from '../dom/elements.ts'
import { holds } from '../dom/rendered-tree.ts'
import { listen } from '../dom/rewrites.ts'

/** Returns the app's open modal dialogs and popovers, lowest first. */
export type TopLayer = () => Element[]

/**
 * Tracks each dialog and popover as it opens,
 * because no API lists the top layer and no query reaches into shadow roots.
 */
export function watchTopLayer(kernel: Kernel, onChange: () => void): TopLayer {
  const observer = new MutationObserver(onChange)
  let layers: Element[] = []

  function noteOpened(element: Element): void {
    if (element.localName === INDICATOR_TAG || !isInTopLayer(element)) return
    layers = [...layers.filter((other) => other !== element), element]
    observer.observe(element, { attributeFilter: ['open'] })
    // Listen on the element itself, since neither `toggle` nor an attribute change is seen from outside a shadow root.
    element.addEventListener('toggle', onChange)
    onChange()
  }

  function search(root: Document | ShadowRoot): void {
    for (const element of Array.from(root.querySelectorAll('*'))) {
      if (element.localName === 'dialog' || element.hasAttribute('popover')) noteOpened(element)
      if (element.shadowRoot) search(element.shadowRoot)
    }
  }

  function afterCall(owner: object | undefined, method: string): void {
    // Wait until the app's script has ended, so that the script does not find the badge inside its element.
    kernel.patch(owner, method, ({ receiver }) =>
      kernel.clock.soon(kernel.guard(() => noteOpened(receiver as Element))),
    )
  }

  afterCall(window.HTMLDialogElement?.prototype, 'showModal')
  afterCall(HTMLElement.prototype, 'showPopover')
  afterCall(HTMLElement.prototype, 'togglePopover')
  listen(kernel, window, 'toggle', ({ target }) => noteOpened(target as Element))
  // A button can open a dialog or a popover without any script.
  listen(kernel, window, 'click', (event) => {
    for (const button of (event.composedPath?.() || []) as HTMLButtonElement[]) {
      const target = button.popoverTargetElement || Reflect.get(button, 'commandForElement')
      if (target)
        kernel.clock.after(
          0,
          kernel.guard(() => noteOpened(target)),
        )
    }
  })
  kernel.clock.soon(kernel.guard(() => search(document)))

  return () => {
    layers = layers.filter(isInTopLayer)
    return layers
  }
}

/**
 * Returns the dialog or popover that the indicator must be inside. Everything outside a modal dialog is
 * inert, whatever its z-index, and a tap outside a popover closes it, unless the popover is manual.
 */
export function innermostLayer(layers: Element[]): Element | undefined {
  const modal = layers.filter(isModal).pop()
  const canHold = (layer: Element): boolean =>
    (layer as HTMLElement).popover === 'auto' && (!modal || holds(modal, layer))
  return layers.filter(canHold).pop() || modal
}

function isInTopLayer(element: Element): boolean {
  return element.isConnected && (isModal(element) || !!matches(element, ':popover-open'))
}

function isModal(element: Element): boolean {
  // An old browser lacks `:modal`, so assume a modal dialog. The badge can be tapped inside a plain dialog too.
  return element.matches('dialog[open]') && matches(element, ':modal') !== false
}

/** Returns undefined if the browser does not support the selector. */
function matches(element: Element, selector: string): boolean | undefined {
  try {
    return element.matches(selector)
  } catch {
    return undefined
  }
}

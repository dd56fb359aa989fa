import type { Kernel, ProbeModule } from '../core/kernel.ts'
import { throttle } from '../core/throttle.ts'
import { selectorOf, targetOf } from './dom/elements.ts'
import { listen } from './dom/rewrites.ts'

const SCROLL_MS = 400

export const scrollingModule: ProbeModule = { records: ['input'], start: observeScrolling }

function observeScrolling(kernel: Kernel): void {
  let scrolled: Element | undefined
  const recordScroll = throttle(kernel, SCROLL_MS, () => {
    const { scrollLeft = pageXOffset, scrollTop = pageYOffset } = scrolled || {}
    kernel.emit('input', 'scroll', {
      selector: kernel.capture(scrolled ? selectorOf(scrolled) : 'html'),
      x: Math.round(scrollLeft),
      y: Math.round(scrollTop),
    })
  })
  listen(kernel, window, 'scroll', (event) => {
    scrolled = targetOf(event)
    recordScroll()
  })
}

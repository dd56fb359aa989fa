import type { ProbeModule } from '../core/kernel.ts'
import { listen } from './dom/rewrites.ts'

const MAX_FRAMES = 10

/** Records each frame that has no probe as a blind spot, since code may run there unseen. */
export const framesModule: ProbeModule = {
  start(kernel) {
    const told = new Set<string>()

    function check(frame: HTMLIFrameElement): void {
      const why = whyUnseen(frame)
      const what = frame.offsetWidth > 1 && frame.offsetHeight > 1 ? 'frame' : 'hidden frame'
      const subject = frame.src.replace(/[?#].*/, '') || 'with no address'
      if (!why || kernel.isPaused() || told.has(what + subject) || told.size >= MAX_FRAMES) return
      told.add(what + subject)
      kernel.record('blind', what, { subject, why })
    }

    const checkAll = (): void => Array.from(document.querySelectorAll('iframe')).forEach(check)
    // Check each frame as it loads, because one such as a payment frame is gone by the time of the answer.
    listen(kernel, document, 'load', ({ target }) => target instanceof HTMLIFrameElement && check(target))
    kernel.onFlush(checkAll)
  },
}

function whyUnseen({ contentDocument, contentWindow }: HTMLIFrameElement): string | undefined {
  if (!contentDocument) return 'another origin'
  const hasProbe = 'tapline' in (contentWindow as Window)
  return contentDocument.scripts.length > 0 && !hasProbe && contentDocument.readyState !== 'loading'
    ? 'no probe'
    : undefined
}

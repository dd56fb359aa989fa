import type { ProbeModule } from '../core/kernel.ts'

/** Names each visible frame that has no probe, since code may run there unseen. */
export const framesModule: ProbeModule = {
  start(kernel) {
    const told = new Set<string>()
    kernel.onFlush(() => {
      for (const frame of Array.from(document.querySelectorAll('iframe'))) {
        const subject = frame.src.replace(/[?#].*/, '') || 'with no address'
        const why = frame.offsetWidth > 1 && frame.offsetHeight > 1 && whyUnseen(frame)
        if (why && !told.has(subject)) kernel.record('blind', 'frame', { subject, why })
        if (why) told.add(subject)
      }
    })
  },
}

function whyUnseen({ contentDocument, contentWindow }: HTMLIFrameElement): string | undefined {
  if (!contentDocument) return 'another origin'
  return contentDocument.scripts.length > 0 && !('tapline' in (contentWindow as Window))
    ? 'no probe'
    : undefined
}

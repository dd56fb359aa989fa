import type { Kernel } from '../../core/kernel.ts'
import { CLOSED_ROOT } from './closed-roots.ts'
import type { Sight } from './scan.ts'

const MAX_NAMED = 5
const UNREAD: Record<string, [name: string, why: string]> = {
  canvas: ['canvas', 'what it draws is not recorded'],
  video: ['video', 'its picture is not recorded'],
  iframe: ['text of a frame', 'only the page’s own is read'],
  [CLOSED_ROOT]: ['content of', 'it seems to have a closed shadow root'],
}

/** Returns a function that records a visible element as a blind spot, once, if its content cannot be read. */
export function nameUnreadParts(kernel: Kernel): (sight: Sight) => void {
  const named = new Set<string>()
  return ({ role, element }) => {
    const [name, why] = UNREAD[role] || []
    if (!name || !why || named.size >= MAX_NAMED) return
    // A cross-origin frame is already recorded as a blind spot as a whole.
    if (role === 'iframe' && !(element as HTMLIFrameElement).contentDocument) return
    const unnamed = role === CLOSED_ROOT ? `<${element.localName}>` : 'in the page'
    const subject = element.id ? `#${element.id}` : unnamed
    if (named.has(name + subject)) return
    named.add(name + subject)
    kernel.record('blind', name, { subject, why })
  }
}

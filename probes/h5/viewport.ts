import type { Kernel, ProbeModule } from '../core/kernel.ts'
import { throttle } from '../core/throttle.ts'
import { listen } from './dom/rewrites.ts'

const RESIZE_MS = 150
/** The keyboard takes at least this much height. A browser's bars take less as they appear and disappear. */
const KEYBOARD_MIN_PX = 120

/** Records the viewport's size and zoom, the keyboard, and the phone's orientation. */
export const viewportModule: ProbeModule = { records: ['lifecycle'], start: observeViewport }

function observeViewport(kernel: Kernel): void {
  let last = measure()
  let fullHeight = last.height
  let hadKeyboard = false
  let recorded = ''

  const recordChange = throttle(kernel, RESIZE_MS, () => {
    const now = measure()
    if (JSON.stringify(now) === recorded) return
    recorded = JSON.stringify(now)
    const hasTurned = now.orientation !== last.orientation
    fullHeight = hasTurned || now.width !== last.width ? now.height : Math.max(fullHeight, now.height)
    // No browser reports the keyboard, so infer it from a focused field and a viewport that has shrunk.
    const keyboard =
      fullHeight - now.height > KEYBOARD_MIN_PX &&
      (document.activeElement as Element).matches('input,textarea,[contenteditable]')
    kernel.emit('lifecycle', nameChange(hasTurned, keyboard !== hadKeyboard), { keyboard, ...now })
    last = now
    hadKeyboard = keyboard
  })
  // The throttle delays the first measurement,
  // which matters because the page's viewport tag may not have been read yet.
  recordChange()
  listen(kernel, window, 'resize orientationchange', recordChange)
  listen(kernel, window.visualViewport, 'resize', recordChange)
}

function nameChange(hasTurned: boolean, hasKeyboardChanged: boolean): string {
  if (hasTurned) return 'orientation'
  return hasKeyboardChanged ? 'keyboard' : 'viewport'
}

function measure(): { width: number; height: number; scale: number; orientation: string } {
  const { width = innerWidth, height = innerHeight, scale = 1 } = window.visualViewport || {}
  return {
    width: Math.round(width * scale),
    height: Math.round(height * scale),
    scale: Math.round(scale * 100) / 100,
    orientation: isLandscape() ? 'landscape' : 'portrait',
  }
}

function isLandscape(): boolean {
  if (screen.orientation) return screen.orientation.type.startsWith('landscape')
  return Math.abs(window.orientation) === 90
}

import type { Probe } from '../core/probe.ts'
import { listen, thin } from './listen.ts'

type Connection = EventTarget & { type?: string; effectiveType?: string }

const RESIZE_MS = 150
/** A browser's bars take less than this as they come and go. */
const KEYBOARD_MIN_PX = 120

/** Records the page's comings and goings, and keeps delivery in step with them. */
export function observeLifecycle(probe: Probe): void {
  if (document.hidden) probe.record('lifecycle', 'hidden')
  listen(probe, document, 'visibilitychange', () => {
    probe.record('lifecycle', document.hidden ? 'hidden' : 'visible')
    // iOS drops a background page's sockets, at times without a close event.
    if (document.hidden) probe.suspend(false)
    else probe.resume()
  })
  listen(probe, window, 'pagehide', () => {
    probe.record('lifecycle', 'pagehide')
    probe.suspend(true)
  })
  listen<PageTransitionEvent>(probe, window, 'pageshow', (event) => {
    if (!event.persisted) return
    probe.record('lifecycle', 'restored')
    probe.resume()
  })
  listen(probe, window, 'online offline', (event) => {
    probe.record('lifecycle', event.type)
    probe.link.reconnect()
  })
  listen<StorageEvent>(probe, window, 'storage', (event) => probe.card.storageChanged(event.key))

  const { connection = {} as Connection } = navigator as { connection?: Connection }
  const connectionKind = (): string => `${connection.type || ''} ${connection.effectiveType}`.trim()
  let kind = connectionKind()
  listen(probe, connection, 'change', () => {
    if (kind === connectionKind()) return
    kind = connectionKind()
    probe.record('lifecycle', 'connection', { type: kind })
  })

  observeViewport(probe)
}

function observeViewport(probe: Probe): void {
  const measure = (): { width: number; height: number; scale: number; orientation: string } => {
    const { width = innerWidth, height = innerHeight, scale = 1 } = window.visualViewport || {}
    return {
      width: Math.round(width * scale),
      height: Math.round(height * scale),
      scale: Math.round(scale * 100) / 100,
      orientation: (screen.orientation ? screen.orientation.type[0] === 'l' : window.orientation % 180)
        ? 'landscape'
        : 'portrait',
    }
  }
  let last = measure()
  let fullHeight = last.height
  let hadKeyboard = false
  let recorded = ''

  const recordChange = thin(probe, RESIZE_MS, () => {
    const now = measure()
    if (JSON.stringify(now) === recorded) return
    recorded = JSON.stringify(now)
    const hasTurned = now.orientation !== last.orientation
    fullHeight = hasTurned || now.width !== last.width ? now.height : Math.max(fullHeight, now.height)
    // No browser says that the keyboard is up. A field in focus and a viewport that has shrunk mean that it is.
    const keyboard =
      fullHeight - now.height > KEYBOARD_MIN_PX &&
      (document.activeElement as Element).matches('input,textarea,[contenteditable]')
    const name = hasTurned ? 'orientation' : keyboard !== hadKeyboard ? 'keyboard' : 'viewport'
    probe.record('lifecycle', name, Object.assign({ keyboard }, now))
    last = now
    hadKeyboard = keyboard
  })
  // A moment after the load, as the probe runs before the page's viewport tag has been read.
  recordChange()
  listen(probe, window, 'resize orientationchange', recordChange)
  listen(probe, window.visualViewport, 'resize', recordChange)
}

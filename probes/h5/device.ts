import type { DeviceInfo } from '../core/wire.ts'

interface UserAgentData {
  getHighEntropyValues(hints: string[]): Promise<{ model?: string; platformVersion?: string }>
}

/**
 * Returns the details from which the relay names this device. The indicator adds the safe area once it can be measured.
 */
export function describeDevice(): DeviceInfo {
  const info: DeviceInfo = {
    platform: 'h5',
    userAgent: navigator.userAgent,
    language: navigator.language,
    screen: [screen.width, screen.height],
    pixelRatio: window.devicePixelRatio,
    touch: navigator.maxTouchPoints > 0 || 'ontouchstart' in window,
    automated: navigator.webdriver || undefined,
    frame: isInProbedPage() || undefined,
  }
  // Chrome on Android puts "K" and "10" in its user agent string, whatever the model and version.
  const { userAgentData } = navigator as { userAgentData?: UserAgentData }
  userAgentData
    ?.getHighEntropyValues(['model', 'platformVersion'])
    .then(({ model, platformVersion }) => Object.assign(info, { model, osVersion: platformVersion }))
    .catch(() => undefined)
  return info
}

function isInProbedPage(): boolean {
  try {
    return window.top !== window && 'tapline' in (window.top as Window)
  } catch {
    return false
  }
}

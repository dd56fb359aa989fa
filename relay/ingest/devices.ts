import { createHash } from 'node:crypto'
import Bowser from 'bowser'
import type { DeviceInfo } from '../../probes/core/wire.ts'
import { MINI_PROGRAM_HOSTS } from '../model/base/mini-programs.ts'
import type { Device } from '../model/state.ts'

/** In-app browsers, whose user agents would otherwise be read as the system's browser. */
const HOST_APPS: [RegExp, string][] = [
  [/wxwork\/(\d+)/i, 'WeCom'],
  [/MicroMessenger\/(\d+)/i, 'WeChat'],
  [/AlipayClient\/(\d+)/i, 'Alipay'],
  [/DingTalk\/(\d+)/i, 'DingTalk'],
  [/aweme(?:[_/](\d+))?/i, 'Douyin'],
  [/\bQQ\/(\d+)/, 'QQ'],
  [/FBAV\/(\d+)/, 'Facebook'],
  [/Instagram (\d+)/, 'Instagram'],
  [/\bLine\/(\d+)/, 'LINE'],
  [/; wv\).*?Chrome\/(\d+)/, 'Android WebView'],
]

/** The id is public. It is a hash of the key, so only the key's holder can send as this device. */
export function deviceId(key: string): string {
  return `d${createHash('sha256').update(key).digest('hex').slice(0, 12)}`
}

/** A clock error smaller than this may be only network delay. */
const CLOCK_STEP_MS = 10_000

/**
 * Adds what only the relay knows: the app that hosts the browser, and the error of the device's clock.
 * `offset` is added to the device's times to get the relay's. The error is rounded, so that a slightly better
 * estimate is not recorded as a change of the device.
 */
export function withInferredInfo<Info extends { platform: string }>(
  info: Info & Record<string, unknown>,
  offset: number,
): Info {
  const agent = typeof info.userAgent === 'string' ? info.userAgent.slice(0, 500) : ''
  const step = Math.abs(offset) < 90_000 ? CLOCK_STEP_MS : 60_000
  const clockAheadMs = Math.abs(offset) < CLOCK_STEP_MS ? undefined : Math.round(-offset / step) * step
  return { ...info, clockAheadMs, inApp: HOST_APPS.find(([pattern]) => pattern.test(agent))?.[1] }
}

export function nameDevice(info: DeviceInfo): Pick<Device, 'name' | 'os' | 'browser'> {
  const text = (value: unknown): string => (typeof value === 'string' ? value.trim().slice(0, 500) : '')
  const join = (name = '', version = ''): string => `${name} ${version.split('.', 1)[0]}`.trim().slice(0, 40)
  const host = MINI_PROGRAM_HOSTS.get(info.platform)
  if (host) {
    return {
      // WeChat appends Apple's model identifier, as in "iPhone 15<iPhone15,4>".
      name: text(info.model).replace(/<.*/, '').slice(0, 40) || 'Phone',
      os: join(text(info.system)),
      browser: `${host} ${info.simulator ? 'simulator' : 'mini program'}`,
    }
  }

  const agent = text(info.userAgent)
  const { browser, os, platform } = Bowser.parse(agent || 'unknown')
  const [pattern, app] = HOST_APPS.find(([candidate]) => candidate.test(agent)) ?? []
  // An iPad sends a Mac's user agent, and Chrome on Android reports every model as "K".
  const isIpad = os.name === 'macOS' && info.touch === true
  const model =
    text(info.model) || /Android [\d.]+; (?:[a-z]{2}-\w\w; )?([^;)]{2,}?)(?: Build|[;)])/.exec(agent)?.[1]
  const fallback =
    platform.type === 'desktop'
      ? `${os.name ?? 'Unknown'} computer`
      : (platform.model ?? `${os.name ?? 'Unknown'} phone`)
  return {
    name: (isIpad ? 'iPad' : model || fallback).slice(0, 40),
    os: isIpad ? 'iPadOS' : join(os.name, (os.name === 'Android' && text(info.osVersion)) || os.version),
    browser: app
      ? join(app, pattern?.exec(agent)?.[1])
      : join(browser.name || 'Unknown browser', browser.version),
  }
}

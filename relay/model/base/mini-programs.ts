/** What sets a mini program apart from a web page. */

export const MINI_PROGRAM_HOSTS = new Map([
  ['wechat', 'WeChat'],
  ['alipay', 'Alipay'],
  ['douyin', 'Douyin'],
])

export function isMiniProgram(info: Record<string, unknown> | undefined): boolean {
  return MINI_PROGRAM_HOSTS.has(String(info?.platform))
}

/** Whether every paired device is a mini program, and no dev server is proxied that could serve a web page. */
export function hasOnlyMiniPrograms(state: {
  devices: Record<string, { info: Record<string, unknown> }>
  target?: unknown
}): boolean {
  const devices = Object.values(state.devices)
  return !state.target && devices.length > 0 && devices.every(({ info }) => isMiniProgram(info))
}

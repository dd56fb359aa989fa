/** `tapline/miniprogram`: the probe for WeChat, Alipay and Douyin mini programs. */
import { callSite } from '../core/call-site.ts'
import { parseReportUrl } from '../core/report-url.ts'
import { describeBuild } from './build.ts'
import type { FlatCard } from './card.ts'
import { unobserved } from './host-calls.ts'
import { orUndefined } from './platform.ts'
import { type Attachment, type Running, start } from './start.ts'
import { createVendor, type Host } from './vendors.ts'

let running: Running | undefined

/**
 * Starts recording. Call it before `App()`. `url` is the `reportUrl` from `tapline status`, and `host` is `wx`,
 * `my` or `tt`. In a release build it does nothing.
 */
export function connect(options: {
  url: string
  platform: 'wechat' | 'alipay' | 'douyin'
  host: object
  /** When the build began, in epoch ms. With it, a verdict can tell this build from an old preview. */
  stamp?: number | string
  /** `new Error().stack`, written beside the stamp. It shows whether the IDE has moved the app's lines. */
  mark?: string
}): void {
  if (running) return
  const refuse = (why: string): void => console.warn(`Tapline is not recording: ${why}.`)
  const { url: given, platform, host, stamp, mark } = options || {}
  const url = parseReportUrl(given)
  if (!url || !host || !/^(wechat|alipay|douyin)$/.test(platform)) {
    refuse('connect() needs url (the reportUrl), platform and host')
    return
  }
  const own = unobserved(host as Host)
  const vendor = createVendor(platform, own)
  const build = orUndefined(vendor.build)
  if (!build) refuse('this may be a release build')
  else if (/^(develop|trial|preview)/.test(build))
    running = start(url, { platform, host: host as Host, own, vendor }, describeBuild(stamp, mark))
}

/** Records a probe. Before `connect`, and without it, this does nothing. */
export function log(name: string, data?: unknown, options?: { hypothesis?: string }): void {
  const probe = running?.probe
  probe?.guard(() =>
    probe.record('probe', String(name), data, { hypothesis: options?.hypothesis, stack: callSite(log) }),
  )()
}

/** For the card's components: calls `draw` at once and on each change. Returns undefined if the probe is not recording. */
export function attachCard(draw: (view: FlatCard) => void): Attachment | undefined {
  return running?.attach(draw)
}

/** `tapline/node`: the probe for servers and scripts. */
import { callSite } from '../core/call-site.ts'
import { type Probe, startProbe } from '../core/probe.ts'
import { parseReportUrl, reportKeyOf } from '../core/report-url.ts'
import { drain } from './drain.ts'
import { errorsModule } from './errors.ts'
import { createPlatform } from './platform.ts'

let probe: Probe | undefined
let hasTried = false
/** Set once the process is exiting, when events must be sent synchronously. */
let sendAtOnce: (() => void) | undefined

/**
 * Starts recording this process's probes and uncaught errors. `url` is the `reportUrl` from `tapline status`,
 * and defaults to `TAPLINE_URL`. With neither, this does nothing.
 */
export function connect(options: { url?: string | undefined } = {}): void {
  hasTried = true
  const given = options.url || process.env.TAPLINE_URL
  if (probe || !given) return
  const base =
    parseReportUrl(given) ??
    String(given)
      .trim()
      .replace(/\/(log)?$/, '')
  if (!/^https?:\/\//.test(base) || !URL.canParse(base)) {
    console.warn('Tapline is not recording: its address must be the reportUrl that `tapline status` prints.')
    return
  }
  const syncUrl = `${base}/sync`
  const started = startProbe(createPlatform(syncUrl), reportKeyOf(base))
  probe = started
  started.use(errorsModule)
  process.on('exit', () => {
    sendAtOnce = () => {
      const lost = drain(started, syncUrl)
      if (!lost) return
      sendAtOnce = undefined
      console.warn(`Tapline could not deliver ${lost} event(s). Check the relay with \`tapline status\`.`)
    }
    sendAtOnce()
  })
}

/** Records a probe. Without `connect` it goes to `TAPLINE_URL`, if that is set. */
export function log(name: string, data?: unknown, options?: { hypothesis?: string }): void {
  if (!hasTried) connect()
  probe?.guard(() => {
    probe?.record('probe', String(name), data, { hypothesis: options?.hypothesis, stack: callSite(log) })
    sendAtOnce?.()
  })()
}

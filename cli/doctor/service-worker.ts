import { NEWER_WAITS } from '../../probes/core/worker-wire.ts'
import { UNPAIRED_WORKER } from '../../relay/proxy/workers.ts'
import { readLinesBackwards } from '../../relay/store/reader.ts'
import type { Finding, Situation } from './check.ts'

const MAX_LINES = 20_000
const CLEAR_SITE = 'have the person clear the site’s data in the browser’s settings, and scan again'

/** A service worker sits between the page and the relay, and a worker without the probe may block their traffic. */
export function checkServiceWorker({ logFile, relay }: Situation): Finding | undefined {
  if (!logFile || !relay) return undefined
  const { isControlled, unreached } = latestPage(logFile)
  if (unreached?.why === NEWER_WAITS) {
    return {
      state: 'warn',
      message: `The phone still runs an older ${unreached.subject}. The new one waits for the app’s pages to close.`,
      hint: 'Run `tapline reload --hard`.',
    }
  }
  if (unreached) {
    return {
      state: 'warn',
      message: `${unreached.subject} controls the page, and Tapline is not in it: ${unreached.why}. It may keep the probe from loading.`,
      hint: `Use the proxy without --light, and run \`tapline reload --hard\`. If the badge is gone, ${CLEAR_SITE}.`,
    }
  }
  const refused = relay.refusals.find(({ reason }) => reason === UNPAIRED_WORKER)
  if (refused && !relay.hasPhone) {
    return {
      state: 'warn',
      message: `A browser that is not paired has the service worker ${refused.path}, which may answer the pairing link itself.`,
      hint: `If scanning shows the app with no badge, ${CLEAR_SITE}.`,
    }
  }
  if (refused && !isControlled) {
    return {
      state: 'warn',
      message: `${refused.path} was refused, as it was asked for without cookies. Browsers do that for a service worker of type "module".`,
      hint: 'Register a classic service worker, or use `tapline inject h5` with no proxy.',
    }
  }
  if (!isControlled) return undefined
  return {
    state: 'ok',
    message: 'A service worker controls the page, and lets Tapline’s requests pass.',
    hint: 'It may serve old copies of edited files. `tapline reload --hard` bypasses it.',
  }
}

/** What has been recorded of service workers since a page last loaded. */
function latestPage(logFile: string): {
  isControlled: boolean
  unreached?: { subject: string; why: string }
} {
  let left = MAX_LINES
  for (const line of readLinesBackwards(logFile)) {
    if (line.kind === 'blind' && line.name === 'service worker')
      return { isControlled: true, unreached: line.data }
    if (line.kind === 'navigation' && line.name === 'load') return { isControlled: !!line.data.serviceWorker }
    if (--left === 0) break
  }
  return { isControlled: false }
}

import { parseReportUrl } from '../../core/report-url.ts'
import { parseJson } from '../../core/text.ts'
import type { CardHost } from './card-host.ts'
import { type Child, element, fill, textButton } from './nodes.ts'
import type { Look } from './styles.ts'

const TIMEOUT_MS = 10000
/** Long enough to read that the answer was received. */
const BEFORE_LEAVING_MS = 1500

/**
 * The card's field for a new link. A new tunnel is a different origin with different storage, so this page
 * must send what it still holds to the new address itself. A pasted probe then carries on without a rebuild of the app.
 */
export function createAddressField({ probe, relay, send }: CardHost): (look: Look) => Child {
  const { state } = probe.card
  const isServedByRelay = relay.url.startsWith(`${location.origin}/`)
  const input = element('input', '', [], { type: 'url', name: 'address' })
  const problem = element('div', '', [], { role: 'alert' })
  /** The link that a proxied page opens once it has sent all of its events. */
  let pairingLink: string | undefined

  probe.card.subscribe(() => {
    const link = pairingLink
    if (!link || state.link !== 'connected' || state.sending) return
    pairingLink = undefined
    probe.clock.after(BEFORE_LEAVING_MS, () => location.assign(link))
  })

  function resolve(link: string, done: (reportUrl?: string) => void): void {
    const cancelTimeout = probe.clock.after(TIMEOUT_MS, done)
    try {
      send('GET', link, null, (reply) => {
        cancelTimeout()
        done(parseReportUrl(parseJson<{ reportUrl: string }>(reply)?.reportUrl))
      })
    } catch {
      cancelTimeout()
      done()
    }
  }

  function connect(failure: string): void {
    // People often paste the link together with the sentence around it.
    const link = /https?:\/\/[\w.:[\]-]+\/[\w/?=&%-]+/.exec(input.value)?.[0]
    const reportUrl = parseReportUrl(link)

    function moveTo(url?: string): void {
      fill(problem, [!url && failure])
      if (!url) return
      if (isServedByRelay && !reportUrl) pairingLink = link
      input.value = ''
      relay.url = url
      relay.remember?.(url)
      probe.link.reconnect()
    }

    if (link && !reportUrl) resolve(link, moveTo)
    else moveTo(reportUrl)
  }

  return ({ words, styles }) => {
    // A proxied page needs no field when offline, since the person can just open the new link,
    // unless it holds an unsent answer.
    const isStuck = state.link === 'offline' && (!isServedByRelay || state.sending)
    if (!isStuck && !state.hasEnded) return undefined
    input.style.cssText = `box-sizing:border-box;${styles.field}`
    input.placeholder = 'https://…'
    problem.style.cssText = styles.problem
    const style = `${styles.solid}width:100%;margin-top:8px`
    return element('div', 'margin-bottom:12px', [
      element('label', '', [element('div', styles.hint, [words.address]), input]),
      problem,
      textButton(words.connect, style, { 'data-action': 'connect' }, () => connect(words.addressFailed)),
    ])
  }
}

import { renderSVG } from 'uqr'
import type { RelayStatus } from '../operations/status.ts'
import { escapeHtml, renderPage } from '../proxy/page.ts'

/** The page that `start` opens on this computer, for the person to scan. It keeps itself current. */
export function qrPage({ pairUrl, tunnel, devices }: RelayStatus): string {
  const connected = devices.filter((device) => device.state === 'connected')
  const waiting = tunnel.state === 'failed' ? 'The tunnel is down' : 'Waiting for the tunnel…'
  return renderPage({
    lang: 'en',
    title: pairUrl ? 'Scan with your phone’s camera' : waiting,
    paragraphs: [
      tunnel.reason ?? '',
      tunnel.hint ?? '',
      connected.length > 0
        ? `✓ Connected: ${connected.map((device) => device.name).join(', ')}`
        : 'No phone is connected yet.',
    ].filter(Boolean),
    html: pairUrl ? `${renderSVG(pairUrl, { border: 4 })}<pre>${escapeHtml(pairUrl)}</pre>` : '',
    head: '<meta http-equiv="refresh" content="2">',
  })
}

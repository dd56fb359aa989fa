import { createHash, X509Certificate } from 'node:crypto'
import { edgeCertificate } from '../cloudflare/certificate.ts'
import { test as base } from '../rig/index.ts'

export const test = base.extend({
  // Trust the certificate, since Chromium uses neither its cache nor a service worker for a site whose
  // certificate errors are only ignored.
  launchOptions: [
    async ({ launchOptions }, use) => {
      const { publicKey } = new X509Certificate((await edgeCertificate()).cert)
      const pin = createHash('sha256').update(publicKey.export({ type: 'spki', format: 'der' }))
      const trust = `--ignore-certificate-errors-spki-list=${pin.digest('base64')}`
      await use({ ...launchOptions, args: [...launchOptions.args, trust] })
    },
    { scope: 'worker' },
  ],

  /** Serves `routes` through the stand-in, to a phone that cannot reach this computer in any other way. */
  async tunnelled({ tapline, cloudflare: _, site, phone }, use) {
    await use(async (routes, ...flags) => {
      const app = await site(routes)
      const [status, device] = await Promise.all([
        tapline.json('start', app.port, '--no-open', ...flags),
        phone({ loopback: false, ignoreHTTPSErrors: false }),
      ])
      return { ...device, app, status }
    })
  },
})

import puppeteer from 'puppeteer-core'
import { findFirefox } from '../../scripts/browsers.js'
import { type Network, startNetwork } from '../rig/network.ts'
import { centreOf } from './pointing.ts'

/** The system's Firefox, over WebDriver BiDi, with the same methods as `withWebKit` gives. */
export async function withFirefox(use, given?: Network) {
  // Firefox reaches loopback directly. Whatever else it asks for goes to this proxy, which by default refuses it.
  const network = given ?? (await startNetwork(() => undefined))
  const port = Number(new URL(network.url).port)
  const browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: findFirefox(),
    timeout: 60_000,
    acceptInsecureCerts: !!given,
    extraPrefsFirefox: {
      'network.proxy.type': 1,
      'network.proxy.socks': '127.0.0.1',
      'network.proxy.socks_port': port,
      'network.proxy.socks5_remote_dns': true,
      'network.proxy.failover_direct': false,
      'network.proxy.allow_bypass': false,
      'network.dns.disablePrefetch': true,
      'network.dns.forceResolve': '127.0.0.1',
      'network.trr.mode': 5,
      'network.connectivity-service.enabled': false,
      'network.captive-portal-service.enabled': false,
    },
  })
  try {
    const [page] = await browser.pages()
    const evaluate = (expression) => page.evaluate(expression)
    await use({
      evaluate,
      // A pairing link redirects by itself, and Firefox then never reports that the page has loaded.
      goto: (url) => evaluate(`void setTimeout(() => (location.href = ${JSON.stringify(url)}))`),
      resize: (width, height) => page.setViewport({ width, height }),
      click: async (selector) => page.mouse.click(...(await centreOf(evaluate, selector))),
      type: (text) => page.keyboard.type(text),
      screenshot: () => page.screenshot(),
    })
  } finally {
    await browser.close()
    if (!given) network.close()
  }
}

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import net from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect } from '../rig/index.ts'
import type { Network } from '../rig/network.ts'
import { centreOf } from './pointing.ts'

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await new Promise((resolve) => server.close(resolve))
  return port
}

/**
 * Real WebKit, on a display of its own, over WebDriver. It is the desktop engine: no touch or suspension.
 * With a `network`, HTTPS goes through it, and any certificate is accepted.
 */
export async function withWebKit(use, network?: Network) {
  const home = mkdtempSync(join(tmpdir(), 'tapline-webkit-'))
  const display = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  const [number] = await once(display.stdout, 'data')
  const port = await freePort()
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    DISPLAY: `:${Number(number)}`,
    // Otherwise WebKit starts desktop services that outlive the test.
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    NO_AT_BRIDGE: '1',
    WEBKIT_DISABLE_COMPOSITING_MODE: '1',
    // WebKit ignores WebDriver's `socksProxy` capability.
    ...(network && { GIO_USE_PROXY_RESOLVER: 'libproxy', https_proxy: network.url }),
  }
  const driver = spawn('WebKitWebDriver', ['--host=127.0.0.1', `--port=${port}`], {
    env,
    detached: true,
    stdio: 'ignore',
  })

  async function call(path, body?) {
    const response = await fetch(
      `http://127.0.0.1:${port}${path}`,
      body && { method: 'POST', body: JSON.stringify(body) },
    )
    const { value } = await response.json()
    if (!response.ok) throw new Error(`WebKit: ${value.error}: ${value.message}`)
    return value
  }

  try {
    await expect(() => call('/status')).toPass({ intervals: [50] })
    const { sessionId } = await call('/session', {
      capabilities: { alwaysMatch: { acceptInsecureCerts: !!network } },
    })
    const command = (path, body = {}) => call(`/session/${sessionId}${path}`, body)
    const evaluate = (expression) => command('/execute/sync', { script: `return ${expression}`, args: [] })
    await use({
      evaluate,
      goto: (url) => command('/url', { url }),
      reload: () => command('/refresh'),
      back: () => command('/back'),
      resize: (width, height) => command('/window/rect', { width, height }),
      async screenshot() {
        // The driver waits for the next paint, so animate the page to cause one.
        await evaluate(
          'void (window.painting = document.body.animate({ opacity: [1, 0.99] }, { duration: 200, iterations: Infinity }))',
        )
        const picture = await call(`/session/${sessionId}/screenshot`)
        await evaluate('window.painting.cancel()')
        return Buffer.from(picture, 'base64')
      },
      type(text) {
        const actions = [...text].flatMap((value) => [
          { type: 'keyDown', value },
          { type: 'keyUp', value },
        ])
        return command('/actions', { actions: [{ type: 'key', id: 'keyboard', actions }] })
      },
      /** Clicks with the pointer, in the page or on the card, once the element is there. */
      async click(selector) {
        const [x, y] = await centreOf(evaluate, selector)
        const actions = [
          { type: 'pointerMove', x, y },
          { type: 'pointerDown', button: 0 },
          { type: 'pointerUp', button: 0 },
        ]
        await command('/actions', { actions: [{ type: 'pointer', id: 'mouse', actions }] })
      },
    })
  } finally {
    // The driver leads a process group, which holds the browser too.
    process.kill(-driver.pid, 'SIGKILL')
    display.kill()
    rmSync(home, { recursive: true, force: true, maxRetries: 5 })
  }
}

import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { test as base } from '../../rig/index.ts'

const here = (path) => fileURLToPath(new URL(path, import.meta.url))

export const test = base.extend({
  /**
   * Runs the real hosts with a temporary home.
   * Requests that are not for loopback go to a proxy that does not exist, so they fail.
   */
  async hosts({ tapline }, use) {
    const home = join(tapline.home, 'user')
    mkdirSync(join(home, '.codex'), { recursive: true })
    Object.assign(tapline.env, { HOME: home, CODEX_HOME: join(home, '.codex') })
    const offline = {
      PI_OFFLINE: '1',
      DO_NOT_TRACK: '1',
      HTTPS_PROXY: 'http://127.0.0.1:1',
      HTTP_PROXY: 'http://127.0.0.1:1',
      NO_PROXY: '127.0.0.1',
    }
    const env = { PATH: process.env.PATH, TAPLINE_HOME: tapline.home, ...offline, ...tapline.env }
    const children = []
    const start = (name, ...args) =>
      children[children.push(spawn(here(`node_modules/.bin/${name}`), args, { cwd: tapline.root, env })) - 1]
    await use({
      home,
      start,
      async run(...command) {
        const child = start(...command)
        child.stdin.end()
        const [stdout, stderr, [code]] = await Promise.all([
          text(child.stdout),
          text(child.stderr),
          once(child, 'close'),
        ])
        return { code, stdout, stderr }
      },
      /** Packs the package as it would be published, unpacks it, and returns its folder. */
      unpack() {
        const options = { cwd: home, encoding: 'utf8' }
        const tarball = execFileSync(
          'npm',
          ['pack', here('../../..'), '--ignore-scripts', '--silent'],
          options,
        )
          .trim()
          .split('\n')
          .pop()
        execFileSync('tar', ['xzf', tarball], options)
        return join(home, 'package')
      },
    })
    for (const child of children) child.kill()
  },
})

/** A route that answers each request to a model with the next list of server-sent events. */
export function scriptedModel(replyTo) {
  const requests = []
  async function route(request, response) {
    const events = await replyTo(requests[requests.push(JSON.parse(await text(request))) - 1])
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.end(
      events
        .map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
        .join(''),
    )
  }
  return { route, requests }
}

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { stripVTControlCharacters } from 'node:util'
import { test as base, expect } from '../rig/index.ts'
import { startSite } from '../rig/site.ts'

const here = (path) => fileURLToPath(new URL(path, import.meta.url))

/** Each dev server runs with no config file, and with only the flags that it needs for a free port on loopback. */
const COMMANDS = {
  vite: [here('../../node_modules/vite/bin/vite.js')],
  // With the plugins for React, Vue and Svelte.
  frameworks: [here('node_modules/vite/bin/vite.js')],
  next: [here('node_modules/next/dist/bin/next'), 'dev', '--hostname', '127.0.0.1'],
  webpack: [
    here('node_modules/webpack/bin/webpack.js'),
    ...'serve --mode development --host 127.0.0.1'.split(' '),
  ],
}

/** Picks a port in advance, since with port 0 webpack's client would connect to port 80. */
async function freePort() {
  const site = await startSite({})
  site.close()
  return String(site.port)
}

export const test = base.extend({
  /** Runs a real dev server on a copy of its app in `fixtures/`, which becomes the project. */
  async devServer({ tapline }, use) {
    // Copy the app under this folder, since Turbopack does not follow a symlink to node_modules.
    mkdirSync(here('.runs'), { recursive: true })
    const root = mkdtempSync(here('.runs/app-'))
    rmSync(tapline.root, { recursive: true })
    symlinkSync(root, tapline.root, 'junction')
    let stop = async () => {}

    await use(async (name, ...flags) => {
      // Keep any file that the test has already written to the project.
      cpSync(here(`fixtures/${name}`), root, { recursive: true, force: false })
      // Next.js does not look for its package above the git root, so its app gets no `.git` of its own.
      if (name !== 'next') mkdirSync(join(root, '.git'))
      const NODE_OPTIONS = `--require ${JSON.stringify(here('offline.cjs'))}`
      const env = {
        ...process.env,
        NODE_OPTIONS,
        NEXT_TELEMETRY_DISABLED: '1',
        npm_config_registry: 'http://offline.invalid/',
      }
      const args = [...COMMANDS[name], '--port', await freePort(), ...flags]
      const child = spawn(process.execPath, args, { cwd: root, env })
      const exited = once(child, 'exit')
      stop = async () => {
        child.kill()
        await exited
      }
      let output = ''
      for (const stream of [child.stdout, child.stderr]) {
        stream.on('data', (text) => {
          output += stripVTControlCharacters(String(text))
        })
      }
      const address = /http:\/\/(?:localhost|127\.0\.0\.1):[1-9]\S*/
      await expect.poll(() => output, { intervals: [50] }).toMatch(address)
      const [url] = address.exec(output)
      // Warm up Next.js. It compiles a page on the first request, which can take longer than a test waits for a phone.
      if (name === 'next') await (await fetch(url)).text()
      return {
        url,
        edit(path, from, to) {
          writeFileSync(join(root, path), readFileSync(join(root, path), 'utf8').replace(from, to))
        },
      }
    })

    await tapline.run('stop')
    await stop()
    rmSync(tapline.root)
    mkdirSync(tapline.root)
    rmSync(root, { recursive: true, force: true, maxRetries: 5 })
  },
})

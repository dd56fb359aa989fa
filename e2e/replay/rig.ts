import { readFileSync } from 'node:fs'
import { extname, join } from 'node:path'
import { action, openCheckpoint, result } from '../probe/helpers.ts'
import { test as base, expect, waitForState } from '../rig/index.ts'

export { html } from '../rig/index.ts'
export { expect }

const TYPES = { '.js': 'text/javascript', '.css': 'text/css', '.html': 'text/html' }

/**
 * Acts as the person: taps Start, does the steps and answers.
 * Returns the attempt's id once its deep record has arrived.
 */
export async function showBug(tapline, page, steps, ...checkpointFlags) {
  const attempt = await openCheckpoint(tapline, ...checkpointFlags)
  await action(page, 'start').tap()
  await steps()
  await action(page, 'toggle').tap()
  await result(page, 'reproduced').tap()
  await expect.poll(async () => (await tapline.json('await', attempt)).deep.state).not.toBe('arriving')
  return attempt
}

export const test = base.extend({
  /**
   * Writes `files` into the project, serves them from there beside the routes of `api`, and pairs a phone.
   * `show(steps)` then has the person reproduce a bug, and gives the attempt's id.
   */
  async app({ tapline, site, phone }, use) {
    await use(async (files, { api = {}, flags = [], ...phoneOptions } = {}) => {
      const routes = { ...api }
      function write(file, text) {
        tapline.write(file, text)
        routes[`/${file}`.replace(/index\.html$/, '')] = (_request, response) =>
          response
            .setHeader('content-type', `${TYPES[extname(file)]}; charset=utf-8`)
            .end(readFileSync(join(tapline.root, file)))
      }
      for (const [file, text] of Object.entries(files)) write(file, text)
      const server = await site(routes)
      const [{ pairUrl }, { page, context }] = await Promise.all([
        tapline.json('start', server.port, '--no-tunnel', '--no-open', ...flags),
        phone(phoneOptions),
      ])
      await page.goto(pairUrl)
      await waitForState(page)
      return {
        page,
        context,
        server,
        write,
        edit(file, from, to) {
          const text = readFileSync(join(tapline.root, file), 'utf8')
          expect(text).toContain(from)
          tapline.write(file, text.replace(from, to))
        },
        show: (steps, ...checkpointFlags) => showBug(tapline, page, steps, ...checkpointFlags),
      }
    })
  },
})

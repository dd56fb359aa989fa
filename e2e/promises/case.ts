import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { CHECKPOINT, pay, work } from '../loop/shop.ts'
import { CLI, expect, waitForState } from '../rig/index.ts'

/** Waits for the screen recorder before paying, since it loads after the page and a test is quicker than a person. */
async function payOnFilm(tapline, page, shows, pageLoads) {
  const texts = () => tapline.events(({ kind, name }) => kind === 'film' && name === 'text')
  await expect.poll(() => new Set(texts().map(({ stream }) => stream)).size).toBeGreaterThanOrEqual(pageLoads)
  await pay(page, shows)
}

/** Debugs the shop's bug from pairing to proof. `command` runs a Tapline command, and returns its JSON. */
export async function workCase(command, { tapline, shop, phone }) {
  const flags = ['--session', 'shop', '--no-tunnel', '--no-open', '--conversations', '--port', 0]
  const started = await command('start', shop.port, ...flags)
  const { page } = await phone()
  await page.goto(started.pairUrl)
  await waitForState(page)
  await command('note', 'H1', 'touchend and click both submit')
  await command('checkpoint', ...CHECKPOINT)
  await command('await', 'a1', '--timeout', 0)
  await work(page, () => payOnFilm(tapline, page, 'Failed', 1), 'reproduced')
  await command('await', 'a1')
  await command('note', 'H1', 'a1 shows both', '--state', 'confirmed')
  await command('note', 'root-cause', 'Pay listens to touchend and click')
  await command('inspect', '#pay')
  await command('screenshot')
  await command('verdict')

  const updated = page.waitForEvent('load')
  await shop.fix()
  await updated
  await waitForState(page)
  const reloaded = page.waitForEvent('load')
  await command('checkpoint', '--again', 'a1', '--phase', 'post-fix')
  await reloaded
  await work(page, () => payOnFilm(tapline, page, 'Paid', 2), 'passed')
  await command('await', 'a2')
  await command('observe', '--wider', '--', 'node', '-p', '"12 passed"')
  return { started, page }
}

export async function postConversation(localUrl, conversationId) {
  const events = [
    { type: 'run_start', model: 'small', userMessage: 'Refund order A-1001' },
    { type: 'model_request', messages: [{ role: 'user', content: 'Refund order A-1001' }] },
    { type: 'model_response', text: 'Let me look.', usage: { input: 30, output: 12 } },
    { type: 'tool_result', name: 'find_order', args: { id: 'A-1001' }, ok: true, summary: '找到了' },
    { type: 'history_snapshot', history: [] },
    { type: 'error', error: 'The refund was declined' },
    { type: 'mood', mood: 'calm' },
    { type: 'run_end', reason: 'final' },
  ]
  for (const event of events) {
    // Add spaces, as Python's `json.dumps` does.
    const body = JSON.stringify({ conversationId, ts: Date.now(), ...event }).replaceAll('":', '": ')
    await fetch(`${localUrl}/log`, { method: 'POST', body })
  }
}

export const built = (name) => join(CLI, '..', name)
export const builtUrl = (name) => pathToFileURL(built(name)).href
export const readBuilt = (name) => readFileSync(built(name), 'utf8')

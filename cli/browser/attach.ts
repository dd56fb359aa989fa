import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import type { BrowserContext } from '@playwright/test'
import type { SyncReply } from '../../probes/core/wire.ts'
import { builtPath } from '../../relay/assets.ts'
import { DEEP_NESTING } from '../../relay/ingest/deep.ts'
import { parseDeepMessage } from '../../relay/ingest/deep-messages.ts'
import { parseSyncMessage } from '../../relay/ingest/messages.ts'
import type { Reason } from '../../relay/model/base/attempt-data.ts'
import { streamKey } from '../../relay/model/base/envelope.ts'
import type { Intake } from '../attempt/intake.ts'

const FLUSH_WAIT_MS = 3000
const SETTLE_MS = 100

/**
 * Adds the probe to every page of a browser context. Returns a function that collects the remaining events, and gives
 * the reasons why any may be missing.
 */
export async function attachProbe(
  context: BrowserContext,
  intake: Intake,
  { isDeep = false } = {},
): Promise<() => Promise<Reason[]>> {
  // Closing the page is not part of the run. If it were recorded, the film would end with no picture.
  let isCollected = false
  const receiving = new Set<Promise<unknown>>()
  async function receive(text: string): Promise<{ stream: string; reply: SyncReply }> {
    const message = parseSyncMessage(text, intake.limits.nesting)
    const receipt = intake.receiveSync(message)
    receiving.add(receipt)
    const { acks } = await receipt.finally(() => receiving.delete(receipt))
    return { stream: message.stream, reply: { v: 1, id: message.id, rev: 0, acks } }
  }

  await context.exposeFunction('__taplineSync', async (text: string) =>
    isCollected ? undefined : JSON.stringify((await receive(text)).reply),
  )
  // Messages are handled in order, because a message that was overtaken would be counted as lost.
  let storingDeep: Promise<unknown> = Promise.resolve()
  function receiveDeep(text: string): Promise<unknown> {
    const store = async () =>
      void (await intake.receiveDeep(parseDeepMessage(Buffer.from(text), DEEP_NESTING)))
    storingDeep = storingDeep.then(store, store)
    return storingDeep
  }
  if (isDeep) await context.exposeFunction('__taplineDeep', receiveDeep)

  const code = readFileSync(builtPath(`assets/${isDeep ? 'driven-deep' : 'driven'}.js`), 'utf8')
  const settings = JSON.stringify([intake.salt, intake.settings]).slice(1, -1)
  // The sourceURL lets the probe's own frames be recognised and left out of call sites.
  await context.addInitScript(
    `(function(taplineSalt,taplineSettings){${code}})(${settings})\n//# sourceURL=/__tapline/driven.js\n`,
  )

  return async () => {
    // An effect of the last action, such as a rejected promise, is reported a moment later.
    await sleep(SETTLE_MS)
    const flushed = new Set<string>()
    const flushes = context
      .pages()
      .flatMap((page) => page.frames())
      .map(async (frame) => {
        const rest = await frame.evaluate<string | undefined>('window.tapline?.finish?.()')
        if (rest) flushed.add(streamKey(undefined, (await receive(rest)).stream))
      })
    await Promise.race([Promise.allSettled(flushes), sleep(FLUSH_WAIT_MS, undefined, { ref: false })])
    await Promise.allSettled([...receiving, storingDeep])
    isCollected = true
    const hasUnsentEvents = Object.entries(intake.journal.state.streams).some(
      ([key, { away }]) => !away && !flushed.has(key),
    )
    return hasUnsentEvents ? ['not_flushed'] : []
  }
}

import { spawnSync } from 'node:child_process'
import { BATCH_CHARACTERS } from '../core/link.ts'
import type { Probe } from '../core/probe.ts'
import { parseJson } from '../core/text.ts'
import type { SyncReply } from '../core/wire.ts'

const TIMEOUT_MS = 5000
const POST_STDIN = `
  require('node:stream/consumers').text(process.stdin)
    .then((body) => fetch(process.argv[1], { method: 'POST', body }))
    .then((response) => response.text())
    .then((reply) => process.stdout.write(reply))`

/**
 * Sends what is left before it returns, and gives the number of events that it could not.
 * An exiting process has no event loop, so a child makes each request.
 */
export function drain({ link, outbox }: Probe, syncUrl: string): number {
  while (!outbox.isEmpty()) {
    const before = outbox.own.acked
    const { stdout } = spawnSync(process.execPath, ['-e', POST_STDIN, syncUrl], {
      input: link.nextRequest(BATCH_CHARACTERS),
      encoding: 'utf8',
      timeout: TIMEOUT_MS,
      windowsHide: true,
      // A preloaded module could start another probe. Electron must act as Node.
      env: { ...process.env, NODE_OPTIONS: '', ELECTRON_RUN_AS_NODE: '1' },
    })
    outbox.acknowledge(parseJson<SyncReply>(stdout)?.acks ?? {})
    if (outbox.own.acked === before) break
  }
  return outbox.own.last - outbox.own.acked
}

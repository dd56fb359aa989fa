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
 * Sends the remaining events synchronously, and returns how many could not be sent. An exiting process has no
 * event loop, so a child process makes each request.
 */
export function drain({ link, outbox }: Probe, syncUrl: string): number {
  while (!outbox.isEmpty()) {
    const before = outbox.own.acked
    const { stdout } = spawnSync(process.execPath, ['-e', POST_STDIN, syncUrl], {
      input: link.nextRequest(BATCH_CHARACTERS),
      encoding: 'utf8',
      timeout: TIMEOUT_MS,
      windowsHide: true,
      // Clear `NODE_OPTIONS`, since a preloaded module could start another probe. Electron must run as plain Node.
      env: { ...process.env, NODE_OPTIONS: '', ELECTRON_RUN_AS_NODE: '1' },
    })
    outbox.acknowledge(parseJson<SyncReply>(stdout)?.acks ?? {})
    if (outbox.own.acked === before) break
  }
  return outbox.own.last - outbox.own.acked
}

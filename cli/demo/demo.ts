import { resolve } from 'node:path'
import type { RelayStatus } from '../../relay/control/relay-status.ts'
import { stop } from '../../relay/operations/lifecycle.ts'
import type { Caller } from '../../relay/operations/operation.ts'
import { perform } from '../../relay/operations/perform.ts'
import { start } from '../../relay/operations/start.ts'
import { statusExitCode } from '../../relay/operations/status.ts'
import { paragraph } from '../../relay/plain.ts'
import { deleteRecording } from '../../relay/store/manage.ts'
import { deletePointer, readPointer } from '../../relay/store/project.ts'
import { type Flags, interruption } from '../terminal/command.ts'
import { openInBrowser } from '../terminal/open.ts'
import { printProgress, printResult } from '../terminal/output.ts'
import { terminalQr } from '../terminal/qr.ts'
import { openShop, type Shop } from './shop.ts'
import { giveTour, type Say } from './tour.ts'

const INTRODUCTION = `Tapline demo: one reproduction, no probes.
A café’s checkout shows the wrong total, but only for some returning customers. There is no error and no log.
You play such a customer, and the demo plays the coding agent.`

/** Puts the shop behind a relay, gives the tour, and then removes both. */
export async function runDemo(flags: Flags): Promise<void> {
  const say: Say = flags.json ? printProgress : (text) => void process.stdout.write(`${text}\n`)
  const signal = interruption()
  const shop = await openShop()
  const caller: Caller = { cwd: shop.root, session: flags.session, signal, progress: printProgress }
  // Whoever named the recording, or was given its path as JSON, may want to read it afterwards.
  const keepsRecording = flags.session !== undefined || !!flags.json
  try {
    say(`${INTRODUCTION}\n\n$ tapline start`)
    const started = await startRelay(shop, flags, caller, say)
    if (signal.aborted) return
    if (flags.json || !started.pairUrl)
      printResult(started, flags.json ? undefined : 'There is no address for a phone.')
    process.exitCode = statusExitCode(started)
    if (!started.pairUrl) return
    invite(started, started.pairUrl, flags, say)
    await giveTour({ shop, caller: { ...caller, session: started.session }, say })
    say(
      paragraph(
        '\nFor your own app, run `tapline start <port>`.',
        keepsRecording
          ? `The recording is kept: \`tapline view ${started.session}\` shows it.`
          : 'The demo deletes its shop and its recording. To keep the recording, add `--session <name>` next time.',
      ),
    )
  } finally {
    await tidyUp(shop, keepsRecording)
  }
}

/** Falls back to the local network if the tunnel fails, and to this computer only if that fails too. */
async function startRelay(shop: Shop, flags: Flags, caller: Caller, say: Say): Promise<RelayStatus> {
  const startWith = (exposure: object): Promise<RelayStatus> =>
    perform(start, { ...exposure, target: shop.entrance, foreground: true }, caller)
  const { tunnel, lan, cloudflared } = flags
  // Resolve a relative path here, or the relay would look for it in the shop’s folder.
  const isPath = typeof cloudflared === 'string' && /[/\\]/.test(cloudflared)
  let started = await startWith({ tunnel, lan, cloudflared: isPath ? resolve(cloudflared) : cloudflared })
  if (lan) return started
  const fallbacks = [
    [{ lan: true }, '--lan: a phone must be on this computer’s network'],
    [{ tunnel: false }, '--no-tunnel: only this computer can open the shop'],
  ] as const
  for (const [exposure, meaning] of fallbacks) {
    if (started.pairUrl || caller.signal?.aborted) break
    say(`${started.error?.message ?? 'The tunnel did not open in time.'}\nSo the demo uses ${meaning}.`)
    started = await startWith(exposure)
  }
  return started
}

function invite(started: RelayStatus, pairUrl: string, flags: Flags, say: Say): void {
  if (new URL(pairUrl).hostname === '127.0.0.1') {
    say(started.tellUser)
    if (flags.open !== false && !flags.json) openInBrowser(pairUrl)
    return
  }
  const isDrawn = process.stdout.isTTY && !flags.json
  say(
    paragraph(
      isDrawn ? terminalQr(pairUrl) : `QR image: ${started.qrFile}`,
      `Scan the QR code with your phone’s camera, or open ${pairUrl} on the phone.`,
      'No phone at hand? Open that link in a browser on this computer. A mouse works too.',
    ),
  )
  if (!isDrawn && flags.open !== false) openInBrowser(started.viewerUrl)
}

async function tidyUp(shop: Shop, keepsRecording: boolean): Promise<void> {
  try {
    // Use the shop’s own pointer: --session may name one of the user’s sessions, which `start` refused to take over.
    const session = readPointer(shop.root)?.session
    if (!session) return
    await perform(stop, {}, { cwd: shop.root })
    deletePointer(shop.root)
    if (!keepsRecording) deleteRecording(session)
  } finally {
    shop.close()
  }
}

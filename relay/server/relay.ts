import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { type RelayConfig, servesOnlyConversations } from '../config.ts'
import { serveInbox } from '../control/inbox.ts'
import { watchCompanions } from '../control/server-output.ts'
import type { Draft } from '../model/line.ts'
import { deleteRun, type RunFile, readRun, runFolder, saveRun } from '../store/run-file.ts'
import type { Writer } from '../store/writer.ts'
import { createAppProxy } from './app-proxy.ts'
import { startCloser } from './closer.ts'
import { createDeviceListener } from './device.ts'
import { createDispatcher } from './dispatcher.ts'
import { openListeners } from './listeners.ts'
import { createLocalListener } from './local.ts'
import { createPublicAddress } from './public-address.ts'
import { createServices } from './services.ts'

const TICK_MS = 1000

/** Time for the "link has ended" message to reach phones before the tunnel closes. */
const LAST_WORD_MS = 300

/** Why a relay ends. Only `stopped` and `idle` destroy the secrets. */
export type Ending = 'stopped' | 'idle' | 'restarting' | 'interrupted'

export interface RunningRelay {
  stop(ending: Ending): void
  /** Resolves once the relay has shut down, except for its writer, which the caller closes. */
  ended: Promise<void>
}

/** Puts the parts together and runs them. */
export async function startRelay(writer: Writer, runFile: RunFile): Promise<RunningRelay> {
  const { recording, journal } = writer
  let stop: RunningRelay['stop'] = () => {}
  const stopping = new Promise<Ending>((resolve) => {
    stop = resolve
  })

  const address = createPublicAddress(writer, runFile)
  const appProxy = createAppProxy(writer, runFile, address)
  const { notes, locate, tracedScript } = appProxy
  const services = createServices(writer, runFile, { locate, tracedScript, tunnel: address.status })
  const closer = startCloser({
    journal,
    hub: services.hub,
    proxyNote: ({ answer }) => notes.bearingOn(answer?.result),
    loadedIn: (attempt) => appProxy.loadedIn(attempt, journal.state),
  })
  const dispatcher = createDispatcher({ services, runFile, appProxy, closer, stop })
  const listeners = await openListeners(
    createLocalListener(services, dispatcher),
    createDeviceListener(services, appProxy),
    runFile,
  )
  const { instance } = services
  const { port, devicePort } = listeners
  const inbox = serveInbox(instance, dispatcher.perform)
  runFile.listening = { pid: process.pid, instance, port, devicePort, inbox: inbox.folder }
  journal.append([startedLine(runFile.config)])
  address.open(runFile.listening, () => dispatcher.status().pairUrl)

  /**
   * A conversation's client cannot restart the relay,
   * so a relay that stores conversations closes only its public address.
   */
  function endWhatIsIdle(): void {
    const { conversations, exposure } = runFile.config
    if (!conversations) stop('idle')
    else if (exposure.mode !== 'loopback') {
      listeners.closeDevice()
      address.expire()
    }
  }

  const checkCompanions = watchCompanions(journal)
  const ticker = setInterval(() => {
    // The run file is gone: `stop` could not reach this relay, or the state folder was emptied.
    // No command can find the relay now.
    if (!existsSync(join(runFolder(recording), 'run.json'))) stop('stopped')
    else if (!readRun(recording)) quietly(() => saveRun(recording, runFile))
    if (services.isIdle()) endWhatIsIdle()
    closer.tick()
    quietly(checkCompanions)
    inbox.drain()
    quietly(writer.refresh)
  }, TICK_MS)

  const ended = stopping.then(async (ending) => {
    clearInterval(ticker)
    inbox.close()
    quietly(() => journal.append([endedLine(ending, runFile.config, port)]))
    const hasPhones = dispatcher.status().devices.some(({ state }) => state === 'connected')
    if (hasPhones && (ending === 'stopped' || ending === 'idle')) await delay(LAST_WORD_MS)
    appProxy.close()
    listeners.close()
    await address.close()
    if (ending === 'stopped' || ending === 'idle') deleteRun(recording)
  })
  return { stop, ended }
}

function startedLine({ app, exposure, mask, light }: RelayConfig): Draft {
  return {
    kind: 'session',
    name: 'started',
    data: {
      target: app.target?.origin,
      exposure: exposure.mode,
      mask: mask && undefined,
      light: light || undefined,
    },
  }
}

/** The line records where conversations were served, because `restart` needs that after the run file is gone. */
function endedLine(name: Ending, config: RelayConfig, port: number): Draft {
  const data = config.conversations
    ? { conversations: { port, only: servesOnlyConversations(config) } }
    : null
  return { kind: 'session', name, data }
}

/**
 * For background work, which has no caller to report to.
 * If a write fails here, the next sender's will too, and that sender is told.
 */
function quietly(work: () => unknown): void {
  try {
    work()
  } catch {}
}

import type { RelayControls, WriteContext } from '../control/call.ts'
import { noteWrittenAtEachAnswer } from '../control/note-code.ts'
import type { Outcome } from '../control/outcome.ts'
import { pairing } from '../control/relay-calls.ts'
import { describeRelay, type RelayStatus } from '../control/relay-status.ts'
import { serverOutput } from '../control/server-output.ts'
import { listDevices } from '../model/presence.ts'
import { performNamed } from '../operations/registry.ts'
import { type RunFile, saveRun } from '../store/run-file.ts'
import type { AppProxy } from './app-proxy.ts'
import type { Closer } from './closer.ts'
import { askPage } from './device-commands.ts'
import type { Services } from './services.ts'

/** Performs the calls that reach a running relay, over its port or through its inbox. */
export interface Dispatcher {
  status(): RelayStatus
  perform(name: string, input: unknown): Promise<Outcome>
}

interface DispatcherOptions {
  services: Services
  runFile: RunFile
  appProxy: Pick<AppProxy, 'notes' | 'hasServed'>
  closer: Closer
  stop: RelayControls['stop']
}

export function createDispatcher({
  services,
  runFile,
  appProxy,
  closer,
  stop,
}: DispatcherOptions): Dispatcher {
  const { recording, journal, config, hub, isFull } = services
  const { notes, hasServed } = appProxy
  const live: RelayControls = {
    status: () =>
      describeRelay({
        recording,
        runFile,
        state: journal.state,
        tunnel: services.tunnel(),
        devices: live.devices(),
        refusals: notes.refusals(),
        full: isFull(),
      }),
    devices: () => listDevices(journal.state, hub.peers(), journal.now()),
    locate: services.locate,
    hasServed,
    masker: services.masker,
    heardFrom: closer.heardFrom,
    ask: (command, device) => askPage(services, command, device),
    configure(app) {
      if (app.target?.origin !== config.app.target?.origin) notes.forgetChanges()
      config.app = app
      saveRun(recording, runFile)
    },
    // Wait a moment, so that the reply is sent before the relay stops.
    stop: (ending) => void setTimeout(stop, 10, ending),
  }
  const context: WriteContext = {
    recording,
    journal,
    isFull,
    saveBody: services.saveBody,
    live,
    later: (work) => void work.catch(console.error),
  }
  noteWrittenAtEachAnswer(context)
  return {
    status: live.status,
    perform(name, input) {
      // Calls from a forgotten viewer tab or a running dev server must not reset the idle timer,
      // or the tunnel would stay open.
      if (name !== pairing.name && name !== serverOutput.name) services.noteActivity()
      return performNamed(name, input, context)
    },
  }
}

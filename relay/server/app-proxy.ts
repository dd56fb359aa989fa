import { join } from 'node:path'
import { createInstrumenter } from '../instrument/instrumenter.ts'
import { logPointAdditions } from '../instrument/point-additions.ts'
import { openSentCopies, type SentCopies } from '../instrument/sent-copies.ts'
import type { Attempt } from '../model/attempt.ts'
import type { State } from '../model/state.ts'
import { createFormSecrets } from '../proxy/form-secrets.ts'
import { parseMapping } from '../proxy/mappings.ts'
import { createProxyNotes } from '../proxy/notes.ts'
import { createProxy, type DevServerProxy } from '../proxy/proxy.ts'
import { createTraffic, type Traffic } from '../proxy/traffic.ts'
import { createLocator, type Locator } from '../sources/locator.ts'
import { type RunFile, runFolder } from '../store/run-file.ts'
import type { Writer } from '../store/writer.ts'
import { keepFilmAssets } from './film-assets.ts'
import { describeLoaded } from './loaded-files.ts'
import { createPageLoads, type PageLoads } from './page-loads.ts'
import { workerScript } from './probe-scripts.ts'
import type { PublicAddress } from './public-address.ts'
import { createRequestLog } from './request-log.ts'
import { keepStamp } from './stamp-keeper.ts'
import { createUntracedLog } from './untraced-scripts.ts'

/** The proxy to the app's dev server, together with the parts that learn from its traffic. */
export interface AppProxy {
  proxy: DevServerProxy
  notes: ReturnType<typeof createProxyNotes>
  locate: Locator['locate']
  tracedScript: SentCopies['table']
  hasServed: SentCopies['holds']
  pageLoads: PageLoads
  traffic: Traffic
  loadedIn(attempt: Attempt, state: State): Promise<Attempt['loaded']>
  close(): void
}

export function createAppProxy(writer: Writer, runFile: RunFile, address: PublicAddress): AppProxy {
  const { config, secrets } = runFile
  const notes = createProxyNotes()
  const traffic = createTraffic()
  const requestLog = createRequestLog(writer)
  const root = writer.recording.meta.root ?? process.cwd()
  const ownPorts = (): number[] => {
    const { listening } = runFile
    return listening ? [listening.port, listening.devicePort, ...address.ports()] : []
  }
  const copies = openSentCopies(join(runFolder(writer.recording), 'scripts.ndjson'))
  const { journal } = writer
  const additions = logPointAdditions({ root, journal, points: () => journal.state.logPoints ?? [] })
  const isLight = writer.settings.deepBytes === 0
  const instrumenter = isLight ? undefined : createInstrumenter({ root, additions, pinned: copies.pinned })
  const nameUntraced = createUntracedLog(writer, copies)
  const pageLoads = createPageLoads(
    (from, stream, loads) => {
      requestLog.identify(from, stream)
      if (instrumenter) nameUntraced(stream, loads)
    },
    (...module) => proxy.confirmedAt(...module),
  )
  const stamp = keepStamp(writer, root)
  const locator = createLocator({
    root,
    target: () => config.app.target,
    publicOrigins: address.origins,
    mapFolders: () => config.app.maps,
    ownPorts,
    shiftsOf: (url, since) => copies.sentFrom(url, since)?.shifts,
    tracedScript: copies.table,
    savedAt: stamp.savedAt,
  })
  const assets = isLight ? undefined : keepFilmAssets(writer, { ownPorts, origins: address.origins })
  const proxy = createProxy({
    target: () => config.app.target,
    mapped: () => config.app.map.map(parseMapping),
    keepHost: () => config.app.keepHost,
    probePath: `/__tapline/${secrets.report}/proxied.js`,
    workerProbe: config.light ? undefined : workerScript(),
    tracing: { instrumenter, copies },
    secrets: Object.values(secrets),
    ownPorts,
    onServed: locator.noteServed,
    onAnswered(answered) {
      assets?.note(answered)
      return traffic.note(answered)
    },
    onPageRequest: requestLog.note,
    forms: createFormSecrets(writer.masker.known),
    onRefused: notes.noteRefusal,
    onChanged: notes.noteChange,
  })
  return {
    proxy,
    notes,
    locate: locator.locate,
    tracedScript: copies.table,
    hasServed: copies.holds,
    pageLoads,
    traffic,
    loadedIn: async (attempt, state) =>
      stamp.loadedIn(attempt, state) ?? describeLoaded(attempt, state, { root, traffic, pageLoads }),
    close() {
      proxy.close()
      stamp.close()
      assets?.close()
    },
  }
}

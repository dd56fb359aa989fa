import { maskAhead } from '../../core/stored/ahead.ts'
import { createStoredMasker } from '../../core/stored/masking.ts'
import type { Post } from '../../core/stored/pieces.ts'
import { createAreaReader } from '../stored/areas.ts'
import { storageCommand } from '../stored/command.ts'
import type { StoredContext } from '../stored/context.ts'
import { storedDataModule } from '../stored/recorder.ts'
import { handOnTypedSecrets } from '../stored/typed.ts'
import type { StoredWatch } from '../stored/watch.ts'
import type { CardHost } from '../ui/card-host.ts'
import type { BuiltIns } from './built-ins.ts'
import { evalCommand } from './eval.ts'
import { phoneSettingsModule } from './settings.ts'

/** What was noted of the phone before the app's first line. */
export interface BeforeApp {
  stored?: StoredWatch | undefined
  builtIns?: BuiltIns | undefined
}

type Recording = Pick<CardHost, 'probe' | 'info' | 'storage'> & BeforeApp

/** Starts recording the page's stored data. Returns the context that other readers of that data need. */
export function startStoredData({ probe, info, storage, stored }: Recording): StoredContext {
  const readAreas = stored?.readAreas || createAreaReader()
  const mask = createStoredMasker(probe, storage)
  const context = { kernel: probe, readAreas, mask, whenMasked: maskAhead(probe, mask) }
  probe.guard(handOnTypedSecrets)(context)
  if (stored) probe.use(storedDataModule(context, stored, probe, !!info.frame))
  return context
}

/** Records the phone's own time. Lines' times are converted to the relay's clock, but a replay needs the phone's. */
function noteClock({ deep, outbox }: CardHost['probe']): void {
  const t = outbox.own.startedAt
  deep.add({ kind: 'replay', name: 'clock', t, bytes: 100, isBase: true, data: () => t })
}

/** Starts the modules that describe the phone: its settings, its stored data, and the commands `storage` and `eval`. */
export function startPhone(running: CardHost & BeforeApp, post: Post): void {
  const { probe, info, builtIns } = running
  const context = startStoredData(running)
  if (info.frame) return
  noteClock(probe)
  probe.use(
    storageCommand(context, post),
    evalCommand(running),
    phoneSettingsModule(info, { builtIns, areas: context.readAreas() }, probe.link.sendNow),
  )
}

import { refuseIfPaused, runCommand } from './commands.ts'
import type { Kernel, ProbeModule } from './kernel.ts'
import type { Platform } from './platform.ts'
import type { Abilities, CommandRequest, EvidenceKind } from './wire.ts'

/** Starts a probe's modules, and routes commands to them. */
export interface Modules {
  /** A module that fails to start does not affect the others, and its kinds of event are not declared as recorded. */
  use(module: ProbeModule): boolean
  load: Kernel['load']
  run(command: CommandRequest): unknown
  abilities(): Pick<Abilities, 'records' | 'commands'>
}

/** `log` calls and lost events are recorded without any module. */
const ALWAYS_RECORDED: EvidenceKind[] = ['probe', 'gap']

export function createModules(kernel: Kernel, fetchModule: Platform['fetchModule']): Modules {
  const records = new Set<string>(ALWAYS_RECORDED)
  const byCommand = new Map<string, ProbeModule>()
  const loads = new Map<string, Promise<ProbeModule>>()

  const start = kernel.guard((module: ProbeModule) => {
    module.start?.(kernel)
    for (const kind of module.records || []) records.add(kind)
    for (const name of Object.keys(module.commands || {})) byCommand.set(name, module)
    return true
  })

  function startFetched(name: string, module: ProbeModule): ProbeModule {
    if ((module.needs || 1) > kernel.version)
      throw new Error(
        `The app's copy of the probe is too old for ${name}.js. Update it, and build the app again`,
      )
    if (!start(module)) throw new Error(`Could not start ${name}.js`)
    return module
  }

  function fetchAndStart(name: string): Promise<ProbeModule> {
    if (!fetchModule) return Promise.reject(new Error('This platform cannot load code'))
    return fetchModule(name).then(
      (module) => startFetched(name, module),
      () => {
        // Do not cache the failure, since the network may be back for the next try.
        loads.delete(name)
        throw new Error(`Could not load ${name}.js`)
      },
    )
  }

  return {
    use: (module) => !!start(module),
    load(name) {
      const loading = loads.get(name) || fetchAndStart(name)
      loads.set(name, loading)
      return loading
    },
    run(command) {
      const module = byCommand.get(command.name)
      if (!module?.worksWhilePaused) refuseIfPaused(kernel)
      return runCommand(module?.commands, command, kernel)
    },
    abilities: () => ({ records: Array.from(records), commands: Array.from(byCommand.keys()) }),
  }
}

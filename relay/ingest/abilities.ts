import type { Abilities } from '../../probes/core/wire.ts'
import type { SyncMessage } from './messages.ts'

const APP_KINDS = ['probe', 'gap', 'console', 'error', 'network', 'touch', 'navigation', 'lifecycle']

export function abilitiesOf({ abilities, info }: SyncMessage): Abilities {
  return abilities ?? firstReleaseAbilities(info)
}

/** The first release's probes do not declare their abilities, so infer them from the platform. */
function firstReleaseAbilities(info: SyncMessage['info']): Abilities {
  if (info.platform === 'node')
    return { kernel: 0, role: 'process', records: ['probe', 'gap', 'error'], commands: [] }
  const role = info.frame ? 'frame' : 'page'
  if (info.platform !== 'h5') return { kernel: 0, role, records: APP_KINDS, commands: ['reload'] }
  const commands = info.frame ? [] : ['reload', 'inspect', 'screenshot']
  return { kernel: 0, role, records: [...APP_KINDS, 'input'], commands }
}

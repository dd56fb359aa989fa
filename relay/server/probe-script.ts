import { readFileSync } from 'node:fs'
import { DEFAULT_SETTINGS, type Settings } from '../../probes/core/wire.ts'
import { builtPath } from '../assets.ts'

/** The probe, with the settings that it must know before its first event. Defaults are left out, for size. */
export function probeScript(settings: Settings): string {
  const changed = Object.entries(settings).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(DEFAULT_SETTINGS[name as keyof Settings]),
  )
  const code = readFileSync(builtPath('assets/probe.js'), 'utf8').trimEnd()
  return `(function(taplineSettings){${code}\n})(${JSON.stringify(Object.fromEntries(changed))})`
}

import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import type { ShimRoutes } from '../../probes/core/shim-wire.ts'
import { DEFAULT_SETTINGS, type Settings } from '../../probes/core/wire.ts'
import { builtPath } from '../assets.ts'

/** The whole probe, for a page that is not proxied. */
export function probeScript(settings: Settings): string {
  return withArguments(readAsset('probe.js'), { taplineSettings: changedSettings(settings) })
}

/** The two scripts of a proxied page. The deferred script is named by its hash, so only the matching build loads it. */
export function proxiedScripts(settings: Settings) {
  const code = readAsset('proxied.js')
  const deferred = readAsset('deferred.js')
  const deferredName = `deferred-${createHash('sha1').update(deferred).digest('hex').slice(0, 12)}`
  const blocking = (routes: ShimRoutes): string =>
    withArguments(code, {
      taplineRoutes: routes,
      taplineSettings: changedSettings(settings),
      taplineDeferred: deferredName,
    })
  return { blocking, deferred, deferredName }
}

/** The settings that differ from the defaults. They go in the script, as the probe needs them before its first event. */
function changedSettings(settings: Settings): Partial<Settings> {
  const changed = Object.entries(settings).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(DEFAULT_SETTINGS[name as keyof Settings]),
  )
  return Object.fromEntries(changed)
}

function withArguments(code: string, args: Record<string, unknown>): string {
  const values = Object.values(args).map((value) => JSON.stringify(value))
  return `(function(${Object.keys(args).join()}){${code.trimEnd()}\n})(${values.join()})`
}

/** The modules that a page can load later, by file name. */
export function moduleScripts(): Map<string, string> {
  return new Map(readdirSync(builtPath('assets/modules')).map((file) => [file, readAsset(`modules/${file}`)]))
}

/** The probe that the proxy adds to a worker's script. It takes no arguments, so that its bytes never change. */
export function workerScript(): string {
  return readAsset('worker.js')
}

export function renewingScript(): string {
  return readAsset('renewing.js')
}

/** The script that probes from the first release load instead of modules. */
export function firstReleaseLookScript(): string {
  return readAsset('look.js')
}

function readAsset(path: string): string {
  return readFileSync(builtPath(`assets/${path}`), 'utf8')
}

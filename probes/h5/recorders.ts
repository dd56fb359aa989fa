import type { ProbeModule } from '../core/kernel.ts'
import type { Probe } from '../core/probe.ts'
import { trackTypedSecrets } from '../core/typed-secrets.ts'
import { consoleModule } from '../web/console.ts'
import { errorsModule } from '../web/errors.ts'
import { fetchModule } from '../web/fetch.ts'
import type { Scope } from '../web/scope.ts'
import { socketsModule } from '../web/sockets.ts'
import { xhrModule } from '../web/xhr.ts'
import { beaconsModule } from './beacons.ts'
import { restartedAfterRewrite, rewritesModule } from './dom/rewrites.ts'
import { inputModule } from './input.ts'
import { lifecycleModule } from './lifecycle.ts'
import { navigationModule } from './navigation.ts'
import { resourcesModule } from './resources.ts'
import { watchSecretFields } from './secret-fields.ts'
import { storageModule } from './storage.ts'
import { touchModule } from './touch.ts'

/** The recorders that every page and frame starts before the app's first line. */
export function pageRecorders(probe: Probe): ProbeModule[] {
  const scope: Scope = { global: window, baseUrl: () => document.baseURI }
  const secrets = trackTypedSecrets(probe)
  return [
    rewritesModule,
    storageModule,
    // This must start before navigation is recorded, as the URL may hold what was typed into the previous page.
    { start: (kernel) => watchSecretFields(kernel, secrets) },
    navigationModule,
    lifecycleModule(probe),
    consoleModule(console),
    restartedAfterRewrite(errorsModule(scope)),
    resourcesModule,
    fetchModule(scope),
    beaconsModule(scope),
    xhrModule(scope),
    socketsModule(scope),
    touchModule(secrets),
    inputModule,
  ]
}

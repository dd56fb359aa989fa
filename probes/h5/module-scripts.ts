/**
 * How a page loads a module from the relay.
 * Pasted probes rely on the path and on `taplineModule`, so never change either.
 */
import type { ProbeModule } from '../core/kernel.ts'
import type { RelayAddress } from './transport.ts'

type ModuleScript<Module> = HTMLScriptElement & { taplineModule?: Module }
type UrlPolicy = { createScriptURL(url: string): string }

let policy: UrlPolicy | undefined

/** Called by a module's script. The module is attached to the script's element, so it adds no global to the app. */
export function provideModule<Module = ProbeModule>(module: NoInfer<Module>): void {
  const script = document.currentScript as ModuleScript<Module>
  script.taplineModule = module
}

export function fetchModuleScript<Module = ProbeModule>(name: string, relay: RelayAddress): Promise<Module> {
  return new Promise((resolve, reject) => {
    const script: ModuleScript<Module> = document.createElement('script')
    function settle(): void {
      if (script.taplineModule) resolve(script.taplineModule)
      else reject(new Error('The script did not run'))
    }
    script.onload = settle
    script.onerror = settle
    script.nonce = relay.nonce || ''
    // A page may allow each Trusted Types policy to be created only once.
    policy ||= createUrlPolicy()
    script.src = policy.createScriptURL(`${relay.url}/modules/${name}.js`)
    document.documentElement.appendChild(script)
    // A removed script still runs, and its tag cannot disturb an app that is hydrating.
    script.remove()
  })
}

function createUrlPolicy(): UrlPolicy {
  const unchanged: UrlPolicy = { createScriptURL: (url) => url }
  const { trustedTypes } = window as unknown as {
    trustedTypes: { createPolicy(name: string, rules: UrlPolicy): UrlPolicy }
  }
  try {
    return trustedTypes.createPolicy('tapline', unchanged)
  } catch {
    // The browser has no Trusted Types, or the page allows only policies of its own.
    return unchanged
  }
}

/**
 * The shim's half of `proxied.js`. It makes an app written for localhost work behind the proxy. Unlike the probe it
 * changes what the page does. It runs first, so the probe records each call as the app made it.
 */
import type { ShimRoutes } from '../core/shim-wire.ts'
import { redirectCalls } from './calls.ts'
import { markCallsWithoutCookies } from './credentials.ts'
import { bridgeEventSource } from './event-source.ts'
import { sendCookiesForManifest } from './manifest.ts'
import { recoverModules } from './modules.ts'
import { keepListening } from './rewrites.ts'
import { createRouter, explainLocalResources } from './router.ts'
import { versionScriptTags } from './script-tags.ts'
import { whenLoaded } from './when-loaded.ts'

/** The relay wraps the script in a function that takes this argument. */
declare const taplineRoutes: ShimRoutes

const nonce = document.currentScript?.nonce || ''

const route = createRouter(taplineRoutes)
// Only a tunnel buffers streams and limits requests, and every tunnel is HTTPS.
if (location.protocol === 'https:') {
  bridgeEventSource()
  recoverModules(nonce)
  // By then the parser has reached the import map, and no deferred module has run.
  document.addEventListener('readystatechange', versionScriptTags, { once: true })
}
// Patch before `redirectCalls`, so that this inner wrapper sees the redirected URLs.
markCallsWithoutCookies()
redirectCalls(route)
explainLocalResources()
keepListening(() => document.addEventListener('load', explainSandboxedFrame, true))
sendCookiesForManifest()

function explainSandboxedFrame({ target }: Event): void {
  if (target instanceof HTMLIFrameElement) void whenLoaded.then(({ explainFrame }) => explainFrame(target))
}

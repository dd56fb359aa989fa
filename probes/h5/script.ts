/** The entry of `probe.js`, the classic script that the proxy injects. */
import type { Settings } from '../core/wire.ts'
import { start } from './start.ts'

/** The relay wraps the script in a function that takes this argument: the settings that are not the defaults. */
declare const taplineSettings: Partial<Settings>

const script = document.currentScript as HTMLScriptElement
start({ url: script.src.replace(/\/probe\.js.*/, ''), nonce: script.nonce }, taplineSettings)
// Hydrating a whole document fails on a node that the server did not render.
script.remove()

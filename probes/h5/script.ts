/** The entry of `probe.js`, the classic script that the proxy injects. */
import type { Settings } from '../core/wire.ts'
import { start } from './start.ts'

/** The relay wraps the script in a function that takes this argument. */
declare const taplineSettings: Partial<Settings>

const script = document.currentScript as HTMLScriptElement
start(script.src.replace(/\/probe\.js.*/, ''), taplineSettings, script.nonce)
// Hydrating a whole document fails on a node that the server did not render.
script.remove()

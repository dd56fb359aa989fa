import type { Platform, Transport } from '../core/platform.ts'
import type { DeviceInfo } from '../core/wire.ts'
import { describeNode } from './dom/elements.ts'
import { storage } from './storage.ts'

export function createPlatform(transport: Transport, info: DeviceInfo): Platform {
  // Saved before the app, or a test's fake timers, can replace them.
  const { setTimeout, clearTimeout } = window
  const { now } = Date
  const resolved = Promise.resolve()
  return {
    transport,
    storage,
    info: () => info,
    describe: describeNode,
    clock: {
      now,
      after(ms, callback) {
        const timer = setTimeout(callback, ms)
        return () => clearTimeout(timer)
      },
      soon: (callback) => void resolved.then(callback),
    },
    randomId: () => Array.from(crypto.getRandomValues(new Uint8Array(16)), toHex).join(''),
  }
}

function toHex(byte: number): string {
  return `0${byte.toString(16)}`.slice(-2)
}

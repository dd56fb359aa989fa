import type { Clock } from '../core/clock.ts'
import type { KeyValueStore, Platform, Transport } from '../core/platform.ts'
import type { DeviceInfo } from '../core/wire.ts'
import type { Host, PlatformName, Vendor } from './vendors.ts'

export const clock: Clock = {
  now: Date.now,
  after(ms, callback) {
    const timer = setTimeout(callback, ms)
    return () => clearTimeout(timer)
  },
  soon: (callback) => void Promise.resolve().then(callback),
}

/** What `work` returns, or undefined if the host throws. */
export function orUndefined<Value>(work: () => Value): Value | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}

export function createStorage(host: Host, vendor: Vendor): KeyValueStore {
  return {
    keys: () => orUndefined(() => host.getStorageInfoSync().keys) || [],
    read: (key) => orUndefined(() => vendor.read(key) as string) || undefined,
    write: (key, value) => !!orUndefined(() => vendor.write(key, value)),
    remove: (key) => orUndefined(() => vendor.remove(key)),
  }
}

export function describeDevice(platform: PlatformName, vendor: Vendor): DeviceInfo {
  const system = orUndefined(vendor.system) || {}
  return {
    platform,
    // This tells the relay to expect a deep record.
    deep: true,
    model: system.model,
    system: system.system,
    // Douyin reports no language, and is available only in Chinese.
    language: system.language || 'zh',
    simulator: system.platform === 'devtools',
    // Douyin's mini programs also run in its sister apps.
    hostName: system.appName,
    hostVersion: system.version,
    baseLibrary: system.SDKVersion,
    build: vendor.build(),
    debug: system.enableDebug,
    screen: system.screenWidth ? [system.screenWidth, system.screenHeight] : undefined,
    pixelRatio: system.pixelRatio,
    safeArea: system.safeArea,
  }
}

export function createPlatform(transport: Transport, storage: KeyValueStore, info: DeviceInfo): Platform {
  const digits = (): string => Math.random().toString(36).slice(2, 10)
  return {
    clock,
    transport,
    storage,
    isAlone: true,
    info: () => info,
    describe: () => undefined,
    // No host has a synchronous secure random source.
    randomId: () => digits() + digits() + digits() + digits(),
  }
}

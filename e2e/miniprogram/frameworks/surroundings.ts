import { fileURLToPath } from 'node:url'

/** Preloaded into a build, so that it reaches nothing but loopback. */
export const OFFLINE = fileURLToPath(new URL('../../dev-servers/offline.cjs', import.meta.url))

/** The host APIs that the frameworks' runtimes need, in addition to those that the probe uses. */
export const EXTRAS = {
  canIUse: () => true,
  getLaunchOptionsSync: () => ({ query: {} }),
  getSystemInfoSync: () => ({ platform: 'ios', windowWidth: 393, pixelRatio: 3, language: 'en' }),
}

import type { BuiltIns } from './built-ins.ts'

/**
 * Features that apps use and some phones still lack.
 * The oldest come first, since they are most often taken for granted.
 */
const STANDARD = `Proxy fetch URLSearchParams Object.entries Object.values Array.includes String.padStart Promise.finally
AbortController IntersectionObserver Array.flat Array.flatMap globalThis Object.fromEntries queueMicrotask String.matchAll
Promise.allSettled PointerEvent visualViewport ResizeObserver String.replaceAll Element.animate BigInt Promise.any
Intl.RelativeTimeFormat Element.replaceChildren Intl.ListFormat Intl.DisplayNames WeakRef Array.at String.at Object.hasOwn
structuredClone Array.findLast BroadcastChannel HTMLDialogElement Crypto.randomUUID Crypto.subtle Navigator.clipboard
Navigator.serviceWorker Navigator.mediaDevices Navigator.locks Notification requestIdleCallback AbortSignal.timeout
Array.toSorted Array.toReversed Array.with OffscreenCanvas CompressionStream Array.fromAsync Intl.Segmenter URL.canParse
Element.checkVisibility Object.groupBy Promise.withResolvers AbortSignal.any Set.union URL.parse Iterator Promise.try`

export function lackingIn(builtIns: BuiltIns): string[] {
  return STANDARD.split(/\s/).filter((path) => {
    const [name = '', owner = 'window'] = path.split('.').reverse()
    return builtIns[owner]?.indexOf(name) === -1
  })
}

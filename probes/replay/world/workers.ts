/** Passes the phone's clock and settings on to the workers that a page starts. */
import { defineValue, overrideConstructor, overrideMethod, realm } from './override.ts'

/** The clock's offset goes in the worker's name, the only thing that a worker can be given before its first line. */
const CLOCK_IN_NAME = /^tapline-clock=(-?\d+);/

/** In a worker, returns the parent's clock offset. It also restores the name that the app gave the worker. */
export function clockFromParent(): number | undefined {
  const [mark, aheadMs] = CLOCK_IN_NAME.exec(realm.name ?? '') ?? []
  if (!mark) return undefined
  defineValue(realm, 'name', realm.name.slice(mark.length))
  return Number(aheadMs)
}

export function passOnToWorkers(ahead: () => number, prelude: string): void {
  const { Blob } = globalThis
  const addressOf = URL.createObjectURL
  const blobs = new Map<string, Blob>()
  overrideMethod(URL, 'createObjectURL', (original, [blob]) => {
    const url = original(blob)
    blobs.set(url, blob)
    return url
  })
  overrideMethod(URL, 'revokeObjectURL', (original, [url]) => {
    blobs.delete(url)
    return original(url)
  })

  /** A blob's script is never requested from the kit, so the prelude has to be added here. */
  function withPrelude(blob: Blob, isModule: boolean): string {
    const scriptOf = (...parts: BlobPart[]): string => addressOf(new Blob(parts, { type: 'text/javascript' }))
    // Avoid `importScripts`, which a Content Security Policy may forbid even if it allows such workers.
    if (!isModule) return scriptOf(prelude, ';', blob)
    return scriptOf(`import "${scriptOf(prelude)}";import "${scriptOf(blob)}"`)
  }

  overrideConstructor(realm, 'Worker', ([url, options]) => {
    const blob = blobs.get(`${url}`)
    const type = options?.type
    const name = `tapline-clock=${Math.round(ahead())};${options?.name ?? ''}`
    if (blob) return [withPrelude(blob, type === 'module'), { ...options, type, name }]
    return /^(?:blob|data):/.test(`${url}`) ? [url, options] : [url, { ...options, type, name }]
  })
}

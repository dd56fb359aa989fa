/** Hands the phone's world on to the workers that a page starts. */
import { defineValue, overrideConstructor, overrideMethod, realm } from './override.ts'

/** A worker's name is all that it can be told before its first line. */
const CLOCK_IN_NAME = /^tapline-clock=(-?\d+);/

/** In a worker: how far its parent's clock was from this computer's. The app gets the name that it gave. */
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

  /** No request is made for such a script, so nothing else can put the prelude into it. */
  function withPrelude(blob: Blob, isModule: boolean): string {
    const scriptOf = (...parts: BlobPart[]): string => addressOf(new Blob(parts, { type: 'text/javascript' }))
    // Not by `importScripts`, which a policy that allows such workers may still forbid.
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

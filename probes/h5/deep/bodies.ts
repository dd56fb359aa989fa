/** Puts whole responses and messages in the deep record, for a replay. docs/replay-requests.md explains it. */
import type { KeyValueStore } from '../../core/platform.ts'
import type { Probe } from '../../core/probe.ts'
import type { Body } from '../../core/replay/traffic.ts'
import { createStoredMasker } from '../../core/stored/masking.ts'
import { inSteps, type Step } from '../../core/stored/steps.ts'
import type { Json } from '../../core/wire.ts'
import type { BodyCopy, BodyFeed } from '../../web/body-feed.ts'
import { definedIn } from '../../web/defined-in.ts'
import { MAX_BODY_BYTES, readWhole } from '../../web/read-whole.ts'

/** The limit for a body that is not JSON. Only JSON can be masked in steps, so a larger body would stall the page. */
const MAX_UNSTRUCTURED_BYTES = 512 * 1024
const SLICE_MS = 4

function joined(chunks: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0))
  let offset = 0
  for (const chunk of chunks) {
    bytes.set(chunk, offset)
    offset += chunk.length
  }
  return bytes
}

function asText(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes)
  } catch {
    return undefined
  }
}

export function keepWholeBodies(probe: Probe, storage: KeyValueStore, feed: BodyFeed): void {
  const { clock, deep, guard, masker } = probe
  const waiting: { step: Step; add(): void }[] = []

  function maskSome(): void {
    for (const end = clock.now() + SLICE_MS; waiting[0] && clock.now() < end; )
      if (waiting[0].step()) waiting.shift()?.add()
    if (waiting.length > 0) clock.after(0, guard(maskSome))
  }

  function enqueue(
    { owner, worker, workerId, t = clock.now() }: BodyCopy,
    size: number,
    step: Step,
    body: () => Body | null,
  ): void {
    const isMessage = typeof owner === 'string'
    const id = isMessage ? 0 : owner.recordedId?.()
    if (id === undefined) return
    const data = (): Json => (isMessage ? definedIn({ url: probe.capture(owner), worker, workerId }) : { id })
    const name = isMessage ? 'message' : 'response'
    const add = (): void => deep.add({ kind: 'replay', name, t, data, body, bytes: size + 100 })
    if (waiting.push({ step, add }) === 1) clock.after(0, guard(maskSome))
  }

  function keepText(copy: BodyCopy, text: string): void {
    const { recorded } = copy
    const asLine = (value: unknown): unknown => (typeof value === 'string' ? value : JSON.stringify(value))
    if (text.length > (/^\s*[[{]/.test(text) ? MAX_BODY_BYTES : MAX_UNSTRUCTURED_BYTES)) return
    const mayBeInLine = text.length <= probe.settings.eventBytes && asLine(recorded) === text
    if (mayBeInLine && asLine(probe.capture(recorded)) === text) return
    const stored = createStoredMasker(probe, storage)
    enqueue(copy, text.length, inSteps(stored.prepare('', text)), () => ({
      text: stored.value('', text) as string,
    }))
  }

  /** Binary data cannot be masked, so a body in which a secret is found is left out. */
  function keepBytes(copy: BodyCopy, bytes: Uint8Array): void {
    // The app can tell a binary socket message from a text message, so only response bodies may be stored as text.
    const text = typeof copy.owner === 'string' ? undefined : asText(bytes)
    if (text !== undefined) keepText(copy, text)
    if (text !== undefined || bytes.length > MAX_UNSTRUCTURED_BYTES) return
    // Copy the bytes, since the app may change its buffer.
    const own = bytes.slice()
    function encode(): Body | null {
      const binary = Array.from(own, (byte) => String.fromCharCode(byte)).join('')
      const holdsSecret = [binary, new TextDecoder().decode(own)].some((form) => masker.text(form) !== form)
      return holdsSecret ? null : { base64: btoa(binary) }
    }
    enqueue(copy, own.length, () => ({ result: null }), encode)
  }

  function keep(copy: BodyCopy): void {
    const { body } = copy
    if (!deep.isRecording()) return
    if (typeof body === 'string') keepText(copy, body)
    else if (Array.isArray(body)) keepBytes(copy, joined(body))
    // A buffer that the app has transferred to a worker is empty.
    else if (body instanceof ArrayBuffer && body.byteLength > 0) keepBytes(copy, new Uint8Array(body))
    else if (body instanceof Blob && body.size <= MAX_BODY_BYTES) {
      const reader = new FileReader()
      reader.onload = guard(() => keepBytes(copy, new Uint8Array(reader.result as ArrayBuffer)))
      reader.readAsArrayBuffer(body)
    }
  }

  const take = guard((copy: BodyCopy) => readWhole(probe, copy, keep))
  probe.onFlush(() => {
    for (const { add } of waiting.splice(0)) add()
  })
  const early = (feed.copies || []) as BodyCopy[]
  feed.copies = { length: 0, push: take }
  early.forEach(take)
}

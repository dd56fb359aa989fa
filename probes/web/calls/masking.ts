import type { CallBatch, WireCall } from '../../core/calls-wire.ts'
import type { Kernel } from '../../core/kernel.ts'
import type { Json } from '../../core/wire.ts'
import type { DescribedCall, Gathered } from './trace.ts'

export type Masking = Pick<Kernel, 'capture' | 'masker'>

const SHOWN_CHARACTERS = 120
/** A sketch's placeholders, such as `[undefined]`. These stay visible, since an undefined token is a clue and no secret. */
const MARK = /^\[(?:undefined|NaN|Invalid Date|[A-Z]\w*|element|\d+ (?:items|keys) in all)\]$/
const SHORTEST_SECRET = 6
const MAX_SECRETS = 200

/** Once a value is recognised as a secret by its name, it is also hidden wherever it is passed under another name. */
export function createMasking({
  capture,
  masker,
}: Masking): (gathered: Gathered) => Omit<CallBatch, 'counts'> {
  const secrets = new Set<string>()

  function learn(value: Json | undefined, key: string, isSecret: boolean): void {
    const isHidden = isSecret || masker.hidesField(key, value)
    if (typeof value === 'string') {
      if (isHidden && !MARK.test(value) && value.length >= SHORTEST_SECRET && secrets.size < MAX_SECRETS)
        secrets.add(value)
    } else if (value && typeof value === 'object')
      for (const name of Object.keys(value)) learn((value as Record<string, Json>)[name], name, isHidden)
  }

  function withoutSecrets(text: string): string {
    let hidden = text
    const hide = (secret: string): void => {
      if (hidden.includes(secret)) hidden = hidden.split(secret).join(masker.hide(secret))
    }
    secrets.forEach(hide)
    masker.hidden.forEach(hide)
    return hidden
  }

  /** `sketched` is the original of `value`, before masking. */
  function tidied(value: Json, sketched: unknown, isSecret: boolean): Json {
    if (typeof sketched === 'string' && MARK.test(sketched)) return sketched
    if (isSecret && (typeof value === 'string' || typeof value === 'number')) return '[hidden]'
    if (typeof value === 'string') {
      // Hide parts of a typed secret too, since an app that validates a card number splits it up.
      if (value && masker.known.some((typed) => typed.includes(value))) return '[hidden]'
      const text = withoutSecrets(value)
      return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text
    }
    if (value && typeof value === 'object') {
      const fields = value as Record<string, Json>
      for (const key of Object.keys(fields))
        fields[key] = tidied(fields[key] as Json, Object(sketched)[key], isSecret)
    }
    return value
  }

  function masked(value: Json | undefined, isSecret: boolean, key = 'value'): Json | undefined {
    if (value === undefined) return undefined
    // Capture the value under its key, which shows whether it is a secret. The key itself may come back masked.
    const copy = capture({ [key]: value }) as Record<string, Json>
    return tidied(copy[Object.keys(copy)[0] as string] ?? null, value, isSecret)
  }

  /** A call that receives a secret may return it, or pass it on, in a form that masking cannot recognise. */
  function takesSecret({ args }: DescribedCall): boolean {
    const values = Object(args) as Record<string, Json>
    return Object.keys(values).some((key) => {
      const value = values[key]
      if (typeof value !== 'string' || MARK.test(value)) return false
      return String(masked(value, false, key)).includes('[masked ')
    })
  }

  /** Returns the ids of the calls that received a secret, and of all their descendants. */
  function handlingSecrets(calls: DescribedCall[]): Set<number | undefined> {
    const ids = new Set<number | undefined>()
    for (const call of [...calls].sort((a, b) => a.id - b.id)) {
      if (!ids.has(call.parent) && !takesSecret(call)) continue
      ids.add(call.id)
      if (typeof call.returned === 'string') learn(call.returned, '', true)
    }
    return ids
  }

  function maskCall({ name, isSecret, ...call }: DescribedCall, handling: Set<number | undefined>): WireCall {
    return {
      ...call,
      t: rounded(call.t),
      ms: call.ms && rounded(call.ms),
      args: masked(call.args, isSecret || handling.has(call.parent)),
      returned: masked(call.returned, isSecret || handling.has(call.id), name || undefined),
      threw: masked(call.threw, isSecret),
    }
  }

  return ({ loaded, calls, catches, stalls }) => {
    for (const { args, returned, name = '' } of calls) {
      learn(args, '', false)
      learn(returned, name, false)
    }
    const handling = handlingSecrets(calls)
    return {
      loaded,
      stalls,
      calls: calls.map((call) => maskCall(call, handling)),
      catches: catches.map((one) => ({
        ...one,
        error: masked(one.error, false) ?? null,
        stack: one.stack && withoutSecrets(masker.text(one.stack)),
      })),
    }
  }
}

function rounded(ms: number): number {
  return Math.round(ms * 10) / 10
}

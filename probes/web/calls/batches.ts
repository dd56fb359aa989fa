import type { CallBatch, WireCall } from '../../core/calls-wire.ts'
import type { DeepEvent, Kernel } from '../../core/kernel.ts'
import type { Json } from '../../core/wire.ts'
import type { DescribedCall, Gathered, Trace } from './trace.ts'

type Masking = Pick<Kernel, 'capture' | 'masker'>

/** Described calls wait this long for others to join them. Counts alone wait for a tap, so an animation adds nothing. */
const BATCH_MS = 2000
const SHOWN_CHARACTERS = 120
/** How a sketch stands for what has no text of its own. That a token is `undefined` is a finding, and no secret. */
const MARK = /^\[(?:undefined|NaN|Invalid Date|[A-Z]\w*|element|\d+ (?:items|keys) in all)\]$/
const SHORTEST_SECRET = 6
const MAX_SECRETS = 200
const BYTES = { call: 500, count: 40 }

/** Returns a function that hands over what the tracer has gathered. */
export function sendBatches(
  trace: Trace,
  kernel: Masking & Pick<Kernel, 'clock' | 'guard'>,
  add: (event: DeepEvent) => void,
): (withUnsettled?: boolean) => void {
  const mask = createMasking(kernel)
  let cancelTimer: (() => void) | undefined

  function send(withUnsettled?: boolean): void {
    const gathered = trace.take(withUnsettled)
    cancelTimer?.()
    cancelTimer = undefined
    const { since, ran, calls } = gathered
    if (!since) return
    const counts = ran.map(({ site, count }): CallBatch['counts'][number] => [...site, count])
    for (const fn of ran) fn.count = 0
    add({
      kind: 'trace',
      name: 'calls',
      t: since,
      ms: kernel.clock.now() - since,
      bytes: calls.length * BYTES.call + counts.length * BYTES.count,
      data: () => ({ described: calls.length, calls: counts.reduce((sum, [, , count]) => sum + count, 0) }),
      body: () => ({ ...mask(gathered), counts }) as unknown as Json,
    })
  }

  trace.onDescribed = () => {
    cancelTimer ||= kernel.clock.after(BATCH_MS, kernel.guard(send))
  }
  return send
}

/** A secret that one name gives away is hidden wherever else it is passed, whatever it is called there. */
function createMasking({ capture, masker }: Masking): (gathered: Gathered) => Omit<CallBatch, 'counts'> {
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
    secrets.forEach((secret) => {
      if (hidden.includes(secret)) hidden = hidden.split(secret).join(masker.hide(secret))
    })
    return hidden
  }

  /** `sketched` is what `value` was before it was masked. */
  function tidied(value: Json, sketched: unknown, isSecret: boolean): Json {
    if (typeof sketched === 'string' && MARK.test(sketched)) return sketched
    if (isSecret && (typeof value === 'string' || typeof value === 'number')) return '[hidden]'
    if (typeof value === 'string') {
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
    return tidied((capture({ [key]: value }) as Record<string, Json>)[key] ?? null, value, isSecret)
  }

  function maskCall({ name, isSecret, ...call }: DescribedCall): WireCall {
    return {
      ...call,
      t: rounded(call.t),
      ms: call.ms && rounded(call.ms),
      args: masked(call.args, isSecret),
      returned: masked(call.returned, isSecret, name || undefined),
      threw: masked(call.threw, isSecret),
    }
  }

  return ({ loaded, calls, catches, stalls }) => {
    for (const { args, returned, name = '' } of calls) {
      learn(args, '', false)
      learn(returned, name, false)
    }
    return {
      loaded,
      stalls,
      calls: calls.map(maskCall),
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

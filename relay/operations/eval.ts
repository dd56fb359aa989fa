import { randomUUID } from 'node:crypto'
import type { Json } from '../../probes/core/wire.ts'
import { TaplineError } from '../errors.ts'
import { thrownText } from '../model/base/app-errors.ts'
import { fieldsOf } from '../model/base/json.ts'
import { clip, duration, paragraph } from '../plain.ts'
import { ask, onDevice } from './ask-device.ts'
import { argument, flag } from './fields.ts'
import { seconds, text } from './inputs.ts'
import { EXIT, writerOperation } from './operation.ts'

/** The relay must reply to a command within 30 seconds. */
const MAX_SECONDS = 20
const VALUE_BYTES = 3800

interface Evaluated {
  seq: number
  device: string | undefined
  value?: Json | undefined
  threw?: Json
}

export const evaluate = writerOperation({
  name: 'eval',
  input: onDevice.extend({
    expression: argument(
      'JavaScript; it may use await, and of several statements the last gives the value',
      text(20_000),
    ),
    timeout: flag(
      '<s>',
      'seconds to wait for a promise',
      seconds.refine((value) => value <= MAX_SECONDS, `use at most ${MAX_SECONDS} seconds`).default(10),
      {
        note: `default: 10; at most ${MAX_SECONDS}`,
      },
    ),
  }),
  async write({ device, expression, timeout }, context): Promise<Evaluated> {
    const { expressionScript } = await import('../sources/expression-script.ts')
    // Parse the expression here, so that a syntax error is reported at once and never reaches the page.
    expressionScript(expression)
    const command = { name: 'eval', token: randomUUID(), expression, timeoutMs: timeout * 1000 } as const
    const { seq, device: id, data } = await ask(context, command, device)
    if (data.pendingAfterMs !== undefined) {
      throw new TaplineError(
        'not_settled',
        `The expression’s promise had not settled after ${duration(data.pendingAfterMs)}. The page carries on.`,
        `Wait longer with --timeout (at most ${MAX_SECONDS}), or keep the result on window and read it later.`,
      )
    }
    return data.threw === undefined
      ? { seq, device: id, value: data.value }
      : { seq, device: id, threw: data.threw }
  },
  render({ value, threw }) {
    if (threw !== undefined) {
      const frames = String(fieldsOf(threw).stack ?? '')
        .split('\n')
        .slice(0, 5)
      return paragraph(
        `It threw ${clip(thrownText(threw), 1500)}`,
        ...frames.map((frame) => frame && `  ${clip(frame.trim(), 300)}`),
      )
    }
    const whole = value === '[undefined]' ? 'undefined' : JSON.stringify(value ?? null)
    const shown = clip(whole, VALUE_BYTES)
    return paragraph(shown, shown.endsWith('…') && 'The value is truncated. Add --json for the rest.')
  },
  exitCode: ({ threw }) => (threw === undefined ? EXIT.done : EXIT.failed),
})

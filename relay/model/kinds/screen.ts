import { clip, duration, quote } from '../../plain.ts'
import { withoutIds } from '../base/addresses.ts'
import { type BodyIn, byName, defineKind } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const texts = is.optional(is.array(is.string))
const pairs = is.optional(is.array(is.array(is.anyJson)))
const change = is.object({
  set: pairs,
  changed: pairs,
  flashed: pairs,
  appeared: texts,
  gone: texts,
  restless: texts,
  more: is.optional(is.record(is.number)),
})
type Change = is.TypeOf<typeof change>

const schema = byName({
  changed: change,
  /** A tap on a button changed nothing on the screen for `ms`. */
  unchanged: is.object({ ms: is.number }),
  blank: is.anyObject,
  spinning: is.object({ ms: is.number }),
})

/** Text that a person would recognise as a sign of a bug. */
export const LOOKS_WRONG = /\b(?:NaN|undefined|null|Invalid Date|error|failed|invalid)\b|\[object |失败|错误/i
const TEXT_BYTES = 60

function shown(text: unknown): string {
  return text === '(a spinner)' ? 'a spinner' : quote(String(text), TEXT_BYTES)
}

/** A change to a mini program's data, whose values are JSON already. */
function setText([path, from, to]: unknown[]): string {
  const [key, was, now] = [path, from, to].map((part) => clip(String(part), TEXT_BYTES))
  if (to === null) return `${key}: ${was} went`
  return from === null ? `${key}: ${now}` : `${key}: ${was} -> ${now}`
}

function timeShown(ms: unknown, bound: unknown): string {
  return `${bound ? 'at most ' : ''}${Math.round(Number(ms))} ms`
}

/** Texts that look wrong come first, because a long row is truncated. */
function changeText(
  { set = [], changed = [], flashed = [], appeared = [], gone = [], restless = [], more = {} }: Change,
  isTimed = true,
): string {
  const list = (items: string[], rest = 0): string =>
    `${items.join(', ')}${rest > 0 ? ` and ${rest} more` : ''}`
  // When the whole page is replaced, the new texts say more than the old ones.
  const goneShown = appeared.length > 1 ? gone.slice(0, 1) : gone
  const parts = [
    set.length > 0 && list(set.map(setText), more.set),
    changed.length > 0 &&
      list(
        changed.map(([from, to]) => `${shown(from)} -> ${shown(to)}`),
        more.changed,
      ),
    flashed.length > 0 &&
      list(
        flashed.map(
          ([text, ms, bound]) => `${shown(text)} shown for ${isTimed ? timeShown(ms, bound) : 'a moment'}`,
        ),
        more.flashed,
      ),
    appeared.length > 0 && `${list(appeared.map(shown), more.appeared)} appeared`,
    gone.length > 0 &&
      `${list(goneShown.map(shown), (more.gone ?? 0) + gone.length - goneShown.length)} went`,
    restless.length > 0 &&
      `${list(restless.map(shown), more.restless)} ${restless.length > 1 ? 'keep changing, and are' : 'keeps changing, and is'} left out from here`,
  ].filter((part) => typeof part === 'string')
  return parts.sort((a, b) => Number(LOOKS_WRONG.test(b)) - Number(LOOKS_WRONG.test(a))).join('; ')
}

function text(line: BodyIn<typeof schema>): string {
  if (line.name === 'changed') return changeText(line.data)
  if (line.name === 'unchanged')
    return `no text or element changed in the ${duration(line.data.ms)} after the tap`
  return line.name === 'blank'
    ? 'the page is blank'
    : `a spinner was still showing after ${duration(line.data.ms)}`
}

export const screen = defineKind({
  schema,
  isEvidence: true,
  text,
  rank(line) {
    if (line.name !== 'changed') return { group: 'screen', subject: line.name }
    const { set = [], flashed = [], appeared = [] } = line.data
    const changed = [
      ...(line.data.changed ?? []),
      ...set.flatMap(([path, from, to]) => (from === null || to === null ? [] : [[from, `${path} ${to}`]])),
    ]
    const added = set.flatMap(([, from, to]) => (from === null && to !== 'null' ? [to] : []))
    const wrong = [
      ...changed.map(([, to]) => to),
      ...flashed.map(([was]) => was),
      ...appeared,
      ...added,
    ].find((one) => LOOKS_WRONG.test(String(one)))
    const subject = wrong ?? flashed[0]?.[0] ?? changed[0]?.[1]
    return subject === undefined
      ? 'context'
      : { group: 'screen', subject: String(subject).replace(/\d+/g, '') }
  },
  identity: (line) => (line.name === 'changed' ? line.data : null),
  // Changes that happen by themselves, or during a load, vary between runs. `diff` compares the final screens instead.
  step(line) {
    if (line.name !== 'changed') return { what: line.name }
    const { flashed } = line.data
    return flashed && { what: withoutIds(changeText({ flashed }, false)) }
  },
  tone: ({ name }) => (name === 'changed' ? undefined : 'warning'),
})

/** Compares a replay with the phone, ignoring whatever would differ between any two runs of the same session. */
import type { ScreenItem } from '../../../probes/core/screen-wire.ts'
import { clip, plural, words } from '../../plain.ts'
import { invocationText, outcomeText } from '../base/call-values.ts'
import type { Loc } from '../base/envelope.ts'
import type { Aspect, Match, Parting } from '../base/replay-data.ts'
import { firstWithOtherResult, lasting } from '../calls/compare.ts'
import type { Call } from '../calls/trace.ts'
import { isSeenByProxy } from '../kinds/network.ts'
import { kindOf, type Line } from '../line.ts'
import { itemText, type ScreenText } from '../screen.ts'
import { errorsIn, errorsMissingFrom, errorText } from './errors.ts'
import type { Observed } from './observed.ts'
import { type Sameness, samenessOf } from './sameness.ts'
import { withTickersAlike } from './tickers.ts'

/** Something that one side had, and the other did not. */
interface Odd {
  at: number
  text: string
  seq?: number | undefined
  loc?: Loc | undefined
}

type Odds = [phone: Odd | undefined, replay: Odd | undefined]

const TEXT_BYTES = 160
/** A text that is shown for less time than this may have been missed by either side. */
const NOTICED_MS = 200
/** Within one step a cause comes before its effects, whatever their times. */
const FROM_CAUSE_TO_EFFECT: Aspect[] = ['calls', 'errors', 'probes', 'requests', 'screen']

export function matchOf(phone: Observed, replay: Observed): Match {
  const isInBoth = (part: 'screens' | 'calls'): boolean => phone[part].length > 0 && replay[part].length > 0
  const sameness = samenessOf(
    [phone, replay].flatMap(({ origin }) => origin ?? []),
    [phone, replay].flatMap(textsShownIn),
  )
  const found: Record<Aspect, Odds | false> = {
    calls: isInBoth('calls') && oddCalls(phone, replay, sameness),
    errors: oddErrors(phone, replay),
    probes: phone.lines.some(({ kind }) => kind === 'probe') && oddProbes(phone, replay, sameness),
    requests: oddRequests(phone, replay),
    screen: isInBoth('screens') && oddScreens(phone, replay, sameness),
  }
  const stepOf = ({ stepTimes }: Observed, odd: Odd | undefined): number =>
    odd ? stepTimes.findLastIndex((at) => at <= odd.at) : Infinity
  const partings = FROM_CAUSE_TO_EFFECT.flatMap((aspect) => {
    const [a, b] = found[aspect] || []
    if (!a && !b) return []
    const parting: Parting = {
      in: aspect,
      phone: a?.text,
      replay: b?.text,
      seq: a?.seq,
      loc: a?.loc ?? b?.loc,
    }
    return { parting, step: Math.min(stepOf(phone, a), stepOf(replay, b)) }
  })
    .sort((x, y) => x.step - y.step)
    .map(({ parting }) => parting)
  // A replay that recorded nothing has no differing request or error, but that does not mean that it matches.
  const sawNothing = [replay.lines, replay.screens, replay.calls].every((part) => part.length === 0)
  if (sawNothing && !partings[0]) return { same: false, compared: [] }
  const compared = FROM_CAUSE_TO_EFFECT.filter((aspect) => found[aspect]).reverse()
  return partings[0] ? { same: false, compared, partedAt: partings[0], partings } : { same: true, compared }
}

function oddLine(line: Line | undefined, text: (line: Line) => string): Odd | undefined {
  return line && { at: line.at, seq: line.seq, loc: line.loc, text: clip(text(line), TEXT_BYTES) }
}

function oddCalls(phone: Observed, replay: Observed, sameness: Sameness): Odds {
  const odd = (call: Call | undefined): Odd | undefined =>
    call && {
      at: call.at,
      loc: call.site.loc,
      text: words(invocationText(call), outcomeText(call, 100) ?? '→ undefined'),
    }
  const [a, b] = firstWithOtherResult(phone.calls, replay.calls, sameness) ?? []
  return [odd(a), odd(b)]
}

function oddErrors(phone: Observed, replay: Observed): Odds {
  const [a, b] = [errorsIn(phone), errorsIn(replay)]
  return [oddLine(errorsMissingFrom(b, a)[0], errorText), oddLine(errorsMissingFrom(a, b)[0], errorText)]
}

/** The first item that is left over once `items` are paired off with `others`. */
function firstUnpaired<Item>(items: Item[], others: Item[], keyOf: (item: Item) => string): Item | undefined {
  const left = new Map<string, number>()
  for (const key of others.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1)
  return items.find((item) => {
    const count = left.get(keyOf(item)) ?? 0
    left.set(keyOf(item), count - 1)
    return count <= 0
  })
}

function unpairedLines(a: Line[], b: Line[], keyOf: (line: Line) => string, describe = keyOf): Odds {
  const odd = (own: Line[], other: Line[]): Odd | undefined =>
    oddLine(firstUnpaired(own, other, keyOf), (line) => {
      const count = (lines: Line[]): number => lines.filter((one) => keyOf(one) === keyOf(line)).length
      return words(
        describe(line),
        count(other) > 0 && `(${plural(count(own), 'time')}, against ${count(other)})`,
      )
    })
  return [odd(a, b), odd(b, a)]
}

/** Compares only the probes that the phone fired, because any other probe may have been added since. */
function oddProbes(phone: Observed, replay: Observed, sameness: Sameness): Odds {
  const fired = phone.lines.filter((line) => line.kind === 'probe')
  const names = new Set(fired.map(({ name }) => name))
  const again = replay.lines.filter(({ kind, name }) => kind === 'probe' && names.has(name))
  const keyOf = (line: Line): string =>
    `${line.name} ${line.kind === 'probe' && lasting(line.data, sameness)}`
  return unpairedLines(fired, again, keyOf, (line) => kindOf(line).text(line))
}

function oddRequests(phone: Observed, replay: Observed): Odds {
  const keyOf = (line: Line): string => {
    const step = kindOf(line).step?.(line)
    return words(step?.what, step?.value)
  }
  // The number of polls and socket messages depends on timing, so repeats count only for state-changing requests.
  function requestsIn({ lines }: Observed): Line[] {
    const seen = new Set<string>()
    return lines.filter((line) => {
      if (line.kind !== 'network' || isSeenByProxy(line) || line.name === 'beacon' || !keyOf(line))
        return false
      const { method, event } = line.data
      if (event && event !== 'send' && event !== 'message') return false
      const isRepeat = seen.has(keyOf(line)) && (!!event || method === 'GET')
      seen.add(keyOf(line))
      return !isRepeat
    })
  }
  return unpairedLines(requestsIn(phone), requestsIn(replay), keyOf)
}

function shownAs(item: ScreenItem): string {
  return item[0] ? itemText(item) : `"${item[1]}"`
}

function textsShownIn({ screens }: Observed): string[] {
  return screens.flatMap(({ items }) => items.map(shownAs))
}

function typedIn(items: ScreenItem[] = []): string[] {
  return items.flatMap(([role, text]) => (role === 'field' && text ? text : []))
}

/** Finds a text that only one side showed for long enough to notice, or else a difference between the final screens. */
function oddScreens(onPhone: Observed, inReplay: Observed, sameness: Sameness): Odds {
  const [phone, replay] = withTickersAlike(onPhone, inReplay)
  const passing: Odds = [firstUnshared(phone, replay, sameness), firstUnshared(replay, phone, sameness)]
  return passing[0] || passing[1]
    ? passing
    : [oddAtEnd(phone, replay, sameness), oddAtEnd(replay, phone, sameness)]
}

function firstUnshared(
  { screens, stepTimes, until }: Observed,
  other: Observed,
  { keyOf }: Sameness,
): Odd | undefined {
  const shared = new Set(textsShownIn(other).map(keyOf))
  const typedThere = [...new Set(other.screens.flatMap(({ items }) => typedIn(items)))]
  // Skip the page load: what shows then depends on the connection, and the phone's recorder starts late.
  const from = stepTimes[1] ?? until
  const shownMs = new Map<string, number>()
  for (const [index, { items, since }] of screens.entries()) {
    const end = screens[index + 1]?.since ?? Infinity
    for (const item of end > from ? items : []) {
      const text = shownAs(item)
      if (shared.has(keyOf(text)) || isHalfTyped(item, screens.slice(index), typedThere)) continue
      shownMs.set(text, (shownMs.get(text) ?? 0) + end - since)
      if ((shownMs.get(text) ?? 0) >= NOTICED_MS) return { at: since, text: clip(text, TEXT_BYTES) }
    }
  }
  return undefined
}

/** The screen is not read after every key. So a half-typed text is ignored if the other run shows a longer form of it. */
function isHalfTyped([role, text]: ScreenItem, onward: ScreenText[], typedThere: string[]): boolean {
  if (role !== 'field' || !typedThere.some((typed) => typed.startsWith(text))) return false
  const now = typedIn(onward[0]?.items)
  const next = onward.find(({ items }) => !typedIn(items).includes(text))
  return typedIn(next?.items).some(
    (typed) => !now.includes(typed) && (typed.startsWith(text) || text.startsWith(typed)),
  )
}

function oddAtEnd(own: Observed, other: Observed, { keyOf }: Sameness): Odd | undefined {
  const lastOf = ({ screens }: Observed): string[] => screens.at(-1)?.items.map(shownAs) ?? []
  const [texts, others] = [lastOf(own), lastOf(other)]
  const unpaired = firstUnpaired(texts, others, keyOf)
  if (unpaired !== undefined) return { at: own.until, text: `${clip(unpaired, TEXT_BYTES)} at the end` }
  if (texts.length !== others.length) return undefined
  const moved = texts.findIndex((text, index) => keyOf(text) !== keyOf(others[index] ?? ''))
  return moved < 0
    ? undefined
    : { at: own.until, text: `${clip(texts[moved] ?? '', TEXT_BYTES)} as line ${moved + 1}` }
}

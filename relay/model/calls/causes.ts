/** Infers from the timeline what triggered a call: a tap, a response, a page load or something else. */

import { BY_PERSON } from '../../../probes/core/calls-wire.ts'
import { clip, words } from '../../plain.ts'
import { shortUrl } from '../base/addresses.ts'
import { pageOf } from '../base/envelope.ts'
import { elementText } from '../base/gestures.ts'
import { isSeenByProxy, isToolChatter } from '../kinds/network.ts'
import type { Line } from '../line.ts'
import { CLOCK_SLACK_MS } from './standing.ts'
import type { Call } from './trace.ts'

export interface Cause {
  text: string
  /** The line of the triggering event, if there is one. */
  seq?: number
  /** What that event was. */
  type?: 'person' | 'response' | 'load'
}

interface Occasion extends Required<Cause> {
  page: string
  at: number
  /** A call that begins by this time is attributed to this occasion. */
  until: number
  /** Every line that belongs to this occasion. A tap has several. */
  seqs: number[]
}

export interface Causes {
  /** The cause of a call that has no caller. */
  causeOf(call: Call): Cause
  /** The cause that a line belongs to. */
  causeAt(seq: number): Cause | undefined
  /** The times of the person's actions and of page loads, in order. Each begins a turn, which lasts until the next. */
  turnStarts: number[]
}

const FOLLOWS_MS = { person: 100, response: 100, load: 3000 }
const AFTER_LOADED_MS = 1000
/** An event may be recorded after its handler ran. A swipe, for example, is recorded only when it ends. */
const PERSON_SLACK_MS = 2000
const COUNTED_ONLY: Cause = { text: 'only counted, so with no values or callers' }

export function causesIn(timeline: Line[], origin: string | undefined): Causes {
  const occasions = occasionsIn(timeline, origin)
  const others = new Map<string, Cause>()
  const other = (text: string): Cause => others.get(text) ?? (others.set(text, { text }).get(text) as Cause)

  function causeOf({ at, event, line, isCountedOnly }: Call): Cause {
    if (isCountedOnly) return COUNTED_ONLY
    if (line.worker) return other(`in ${clip(line.worker, 60)}`)
    const page = pageOf(line)
    const latest = (isWanted: (occasion: Occasion) => boolean): Occasion | undefined => {
      const by = (time: number) =>
        occasions.findLast((one) => one.at <= time && one.page === page && isWanted(one))
      return by(at + 1) ?? by(at + CLOCK_SLACK_MS)
    }
    const found = BY_PERSON.test(event ?? '')
      ? latest(({ type, until }) => type === 'person' && at <= until + PERSON_SLACK_MS)
      : latest(({ until }) => at <= until)
    // Frameworks schedule work by posting themselves a message, so a `message` event is treated as a timer.
    const isPlainEvent = event && event !== 'message'
    return found ?? other(isPlainEvent ? `${clip(event, 40)} event` : 'a timer or other callback')
  }
  return {
    causeOf,
    causeAt: (seq) => occasions.find(({ seqs }) => seqs.includes(seq)),
    turnStarts: occasions.filter(({ type }) => type !== 'response').map(({ at }) => at),
  }
}

function occasionsIn(timeline: Line[], origin: string | undefined): Occasion[] {
  const occasions: Occasion[] = []
  const presses = new Map<string, Occasion>()
  const loads = new Map<string, Occasion>()
  function add(type: Occasion['type'], line: Line, text: string, at = line.at): Occasion {
    const { seq } = line
    const occasion = { type, page: pageOf(line), at, until: at + FOLLOWS_MS[type], seq, seqs: [seq], text }
    occasions.push(occasion)
    return occasion
  }

  for (const line of timeline) {
    const { name, seq, at, ms = 0 } = line
    const page = pageOf(line)
    const load = loads.get(page)
    if (load && line.kind === 'perf' && name === 'loaded') load.until = at + AFTER_LOADED_MS
    else if (line.kind === 'touch') {
      const target = elementText(line.data)
      const open = name === 'pointerdown' || name === 'tap' ? undefined : presses.get(page)
      const press =
        open && at <= open.until + PERSON_SLACK_MS ? open : add('person', line, `touch on ${target}`)
      presses.set(page, press)
      press.seqs.push(seq)
      press.until = Math.max(press.until, at + ms + FOLLOWS_MS.person)
      if (name === 'click' || name === 'tap') press.text = `tap on ${target}`
      if (name === 'swipe') press.text = `swipe on ${target}`
      if (load) load.until = Math.min(load.until, at)
      loads.delete(page)
    } else if (line.kind === 'input') {
      // A tap also moves the focus, submits its form or changes its field.
      const press = presses.get(page)
      if (press && at <= press.until && name !== 'scroll') press.seqs.push(seq)
      else add('person', line, words(name, elementText(line.data)))
    } else if (line.kind === 'navigation' && name === 'load')
      loads.set(page, add('load', line, `load of ${shortUrl(line.data.url, origin)}`))
    else if (line.kind === 'navigation' && name === 'route')
      loads.set(page, add('load', line, `route to ${shortUrl(line.data.url, origin)}`))
    else if (line.kind === 'network' && !isSeenByProxy(line) && !isToolChatter(line.data)) {
      const { method, url, event, unfinished } = line.data
      const text = words(event ? `${name} ${event}` : `response to ${method}`, shortUrl(url, origin))
      if (unfinished) continue
      const response = add('response', line, text, at + (line.data.ms ?? ms))
      response.until = Math.max(response.until, at + ms + FOLLOWS_MS.response)
    }
  }
  return occasions.sort((a, b) => a.at - b.at)
}

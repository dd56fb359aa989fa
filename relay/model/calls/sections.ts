/** Divides the outermost calls into sections, which are printed under a heading each and read in order of time. */
import type { Cause } from './causes.ts'
import { type Call, functionKey, wentWrong } from './trace.ts'

export interface CausedCall {
  call: Call
  cause: Cause
}

export interface Section {
  cause: Cause
  calls: Call[]
}

/** A function that one cause calls this often in a turn is taken for a loop, such as an animation. */
const LOOP_CALLS = 10

/** `outermost` is in order of time. A cause gets a new section whenever another has come between. */
export function sectionsOf(outermost: CausedCall[]): Section[] {
  const sections: Section[] = []
  for (const turn of turnsOf(outermost)) {
    const loops = loopsIn(turn)
    for (const { call, cause } of turn) {
      const loop = loops.get(call)
      // A loop stays in the section where it began, or it would get a row after every response.
      let section = loop?.section ?? sections.at(-1)
      if (section?.cause !== cause) {
        section = { cause, calls: [] }
        sections.push(section)
      }
      section.calls.push(call)
      if (loop) loop.section = section
    }
  }
  return sections
}

/** A turn lasts from one action of the person's, or one page load, to the next. */
function turnsOf(outermost: CausedCall[]): CausedCall[][] {
  const turns: CausedCall[][] = [[]]
  const met = new Set<Cause>()
  for (const one of outermost) {
    const { cause } = one
    if (!met.has(cause) && (cause.type === 'person' || cause.type === 'load')) turns.push([])
    met.add(cause)
    turns.at(-1)?.push(one)
  }
  return turns
}

interface Repeats {
  count: number
  section?: Section
}

/** Maps each call of a loop to what that loop's calls share. Calls that went wrong are counted apart. */
function loopsIn(turn: CausedCall[]): Map<Call, Repeats> {
  const byKey = new Map<string, Repeats>()
  const all = turn.map(({ call, cause }) => {
    const key = `${cause.seq} ${cause.text} ${functionKey(call.site)} ${wentWrong(call)}`
    const repeats = byKey.get(key) ?? { count: 0 }
    byKey.set(key, repeats)
    repeats.count += 1 + call.others
    return [call, repeats] as const
  })
  return new Map(all.filter(([, { count }]) => count >= LOOP_CALLS))
}

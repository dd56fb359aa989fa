/** Divides the outermost calls into sections, which are printed under a heading each and read in order of time. */
import type { Cause } from './causes.ts'
import { type Call, functionKey, wentWrong } from './trace.ts'

export interface CausedCall {
  call: Call
  /** The call that would be outermost with no filter. It is `call` itself, or one of its callers. */
  root: Call
  cause: Cause
}

export interface Section {
  cause: Cause
  calls: Call[]
}

/** A function that one cause calls this often in a turn is taken for a loop, such as an animation. */
const LOOP_CALLS = 10

/** `outermost` is in order of time. A cause gets a new section whenever another has come between. */
export function sectionsOf(outermost: CausedCall[], turnStarts: number[]): Section[] {
  const sections: Section[] = []
  for (const turn of turnsOf(outermost, turnStarts)) {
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

/** Turns come from the timeline, because a filter may hide a tap's calls, and a tap may run no traced code. */
function turnsOf(outermost: CausedCall[], turnStarts: number[]): CausedCall[][] {
  const turns: CausedCall[][] = [[]]
  let begun = 0
  for (const one of outermost) {
    for (; (turnStarts[begun] ?? Infinity) <= one.call.at; begun++) turns.push([])
    turns.at(-1)?.push(one)
  }
  return turns
}

interface Repeats {
  calls: Call[]
  roots: Set<Call>
  section?: Section
}

function areMany(calls: Call[]): boolean {
  return calls.reduce((sum, { others }) => sum + 1 + others, 0) >= LOOP_CALLS
}

/** Maps each call of a loop to what that loop's calls share. Calls that went wrong are counted apart. */
function loopsIn(turn: CausedCall[]): Map<Call, Repeats> {
  const byKey = new Map<string, Repeats>()
  for (const { call, root, cause } of turn) {
    const key = `${cause.seq} ${cause.text} ${functionKey(root.site)} ${functionKey(call.site)} ${wentWrong(call)}`
    const repeats: Repeats = byKey.get(key) ?? { calls: [], roots: new Set() }
    byKey.set(key, repeats)
    repeats.calls.push(call)
    repeats.roots.add(root)
  }
  // The roots must repeat too, or a filter would find a loop where the whole list has none.
  const loops = [...byKey.values()].filter(({ calls, roots }) => areMany(calls) && areMany([...roots]))
  return new Map(loops.flatMap((loop) => loop.calls.map((call) => [call, loop])))
}

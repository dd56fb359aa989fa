import { findHazards, type Surroundings } from '../../relay/project/regions/hazards.ts'
import { CURSOR } from '../../relay/project/regions/markers.ts'
import { withoutQuotations } from '../../relay/project/regions/quotations.ts'
import { cut, findRegions, outermost, type Region } from '../../relay/project/regions/regions.ts'
import { findTraces, type Leftover } from './leftovers.ts'

export interface CleanedFile {
  text: string
  removed: Region[]
  left: Leftover[]
}

export interface FileToClean extends Omit<Surroundings, 'committedLines'> {
  /** The file's text in the last commit. */
  committed?: string | undefined
}

/** Lines such as a lone brace occur in both probes and the app, so they do not count as lost code. */
const ONLY_STRUCTURE = /^(\W|try|catch|except|Exception|finally|else|pass|end|fi|\be(rr(or)?)?\b)*$/

export function notOurs(file: string, owner: string, line?: number): Leftover {
  const kind = owner === CURSOR ? 'cursor' : 'other_session'
  const whose = owner === CURSOR ? 'Cursor' : `session ${owner || '(unnamed)'}`
  return { file, line, kind, message: `it belongs to ${whose}. \`tapline clean --all\` removes it` }
}

/** Removes each region whose owner `takes` accepts, if that is safe, and lists everything that is left. */
export function cleanFile(source: FileToClean, takes: (owner: string) => boolean): CleanedFile {
  const { path: file, text, committed } = source
  const { regions, unpaired } = findRegions(withoutQuotations(file, text))
  // If one marker is missing, any other pair in the file may be mismatched.
  if (unpaired.length > 0) {
    const left = unpaired.map(({ line, opens }): Leftover => {
      const message = `this marker has no ${opens ? '#endregion' : '#region'} to match, so the file was not changed`
      return { file, line, kind: 'unbalanced', message }
    })
    return { text, removed: [], left }
  }

  const wanted = outermost(regions.filter(({ owner, holds }) => [owner, ...holds].every(takes)))
  const committedLines = lostLines(committed, cut(text, wanted))
  const hazards = findHazards(wanted, { ...source, committedLines })
  const removed = wanted.filter((region) => !hazards.has(region))
  const left = [
    ...[...hazards].map(([{ line }, hazard]) => ({ file, line, ...hazard })),
    ...regions.filter(({ owner }) => !takes(owner)).map(({ owner, line }) => notOurs(file, owner, line)),
    ...findTraces(file, text, outermost(regions)),
  ].sort((a, b) => (a.line ?? 0) - (b.line ?? 0))

  const rest = cut(text, removed)
  const endedInRegion = removed.at(-1)?.end === text.length
  return { text: endedInRegion && committed && rest ? endLike(committed, rest, text) : rest, removed, left }
}

function lostLines(committed: string | undefined, cleaned: string): Set<string> {
  if (!committed) return new Set()
  const lines = (text: string): string[] => text.split('\n').map((line) => line.trim())
  // Count the copies: a line that was committed twice is lost if only one copy is left.
  const kept = new Map<string, number>()
  for (const line of lines(cleaned)) kept.set(line, (kept.get(line) ?? 0) + 1)
  const lost = new Set<string>()
  for (const line of lines(cut(committed, findRegions(committed).regions))) {
    const count = kept.get(line) ?? 0
    if (count === 0 && !ONLY_STRUCTURE.test(line)) lost.add(line)
    kept.set(line, count - 1)
  }
  return lost
}

/** A region at the very end hides whether the file had a final line break, so follow the last commit. */
function endLike(committed: string, cleaned: string, marked: string): string {
  const original = cut(committed, findRegions(committed).regions)
  if (!original.endsWith('\n')) return cleaned.replace(/\r?\n$/, '')
  return marked.endsWith('\n') ? cleaned : cleaned + (marked.includes('\r\n') ? '\r\n' : '\n')
}

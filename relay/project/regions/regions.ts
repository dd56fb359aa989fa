import { CURSOR, findMarkers, type Marker, TAG } from './markers.ts'

export interface Span {
  start: number
  end: number
}

/** A marked stretch of temporary code. Its span is the text that is deleted when the region is removed. */
export interface Region extends Span {
  owner: string
  label: string
  line: number
  lastLine: number
  /** What lies between the two markers. */
  body: Span
  /** The owners of the regions inside it. */
  holds: Set<string>
}

export interface Regions {
  /** Sorted by start offset. Regions may be nested. */
  regions: Region[]
  /** Probe markers with no matching opener or closer. */
  unpaired: Marker[]
}

/** The folder that `inject` copies files into. */
export const COPY_FOLDER = 'tapline-probe'
/** The label of a region that `inject` added. */
export const INJECTED = 'added by tapline inject'
const COPY_NOTE = new RegExp(`^[^\\n]{0,12}${TAG} ([\\w.-]+) copied by tapline inject`)

/** Goes in a comment on the first line of a file that `inject` copies in. */
export function copyNote(session: string): string {
  return `${TAG} ${session} copied by tapline inject. Do not edit or commit: tapline clean deletes it.`
}

/** The session that copied this file in, if one did. */
export function copiedBy(text: string): string | undefined {
  // A formatter may have broken the first line of a JSON file.
  return COPY_NOTE.exec(text.slice(0, 300).replace(/^\{\s+/, '{'))?.[1]
}

export function findRegions(text: string): Regions {
  const found: Regions = { regions: [], unpaired: [] }
  const stack: { marker: Marker; holds: Set<string> }[] = []
  const abandon = (marker: Marker): void => void (marker.owner !== undefined && found.unpaired.push(marker))

  for (const marker of findMarkers(text)) {
    if (marker.opens) {
      stack.push({ marker, holds: new Set() })
      continue
    }
    const top = stack.at(-1)
    if (!top || !closes(top.marker, marker)) {
      abandon(marker)
      continue
    }
    stack.pop()
    const { owner } = top.marker
    if (owner !== undefined) found.regions.push(regionOf(top.marker, marker, owner, top.holds))
    // Two owners are enough to show that a region holds another owner's region, and the cap keeps deep nesting cheap.
    for (const held of [...new Set([owner, ...top.holds])].filter((name) => name !== undefined).slice(0, 2))
      stack.at(-1)?.holds.add(held)
  }
  // If an opener is unmatched, a Cursor region may have taken the plain closer of the folding region around it.
  const isDoubtful = stack.length > 0 && found.regions.some(({ owner }) => owner === CURSOR)
  for (const { marker } of stack) if (isDoubtful || marker.owner !== undefined) found.unpaired.push(marker)
  found.regions.sort((a, b) => a.start - b.start)
  return found
}

function closes(opener: Marker, closer: Marker): boolean {
  if (closer.owner === undefined) return opener.owner === undefined || opener.owner === CURSOR
  return closer.owner === opener.owner || (closer.owner === '' && !!opener.owner && opener.owner !== CURSOR)
}

function regionOf(opener: Marker, closer: Marker, owner: string, holds: Set<string>): Region {
  const { lineStart } = opener
  const { lineEnd } = closer
  const hasOwnLines = lineStart !== undefined && lineEnd !== undefined
  return {
    ...(hasOwnLines ? { start: lineStart, end: lineEnd } : { start: opener.start, end: closer.end }),
    owner,
    holds,
    label: opener.label,
    line: opener.line,
    lastLine: closer.line,
    body: { start: opener.end, end: closer.start },
  }
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end
}

/** Drops the regions that are nested in another region. */
export function outermost(regions: Region[]): Region[] {
  let end = 0
  return regions.filter((region) => {
    if (region.start < end) return false
    end = region.end
    return true
  })
}

/** Removes `spans`, which must be sorted by start. A file that had no final line break still has none afterwards. */
export function cut(text: string, spans: Span[]): string {
  let kept = ''
  let position = 0
  for (const { start, end } of spans) {
    if (start >= position) kept += text.slice(position, start)
    position = Math.max(position, end)
  }
  if (position < text.length || /[\r\n]/.test(text.at(-1) ?? '')) return kept + text.slice(position)
  return kept.replace(/(?:\r\n|\r|\n)$/, '')
}

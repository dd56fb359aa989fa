/** Finds `#region` and `#endregion` comments in any language, in one pass over the text. */

export const TAG = 'LOG_SERVER_PROBE'
/** The owner of regions that Cursor wrote, which name no session. No session can have this name. */
export const CURSOR = '(Cursor)'

export interface Marker {
  opens: boolean
  /** A session's id, or `CURSOR`. Undefined for an ordinary code-folding marker. */
  owner: string | undefined
  label: string
  line: number
  /** The offsets of the comment itself. */
  start: number
  end: number
  /**
   * Each is set only if nothing but whitespace separates the comment from that end of the line.
   * `lineEnd` is past the line break.
   */
  lineStart: number | undefined
  lineEnd: number | undefined
}

const BLOCK_ENDS: Record<string, string> = { '{/*': '*/}', '/*': '*/', '<!--': '-->' }
/** Every repetition is bounded, so that no input causes much backtracking. */
const MARKER =
  /(?:(\{\/\*|\/\*|<!--|\/\/|--|#|;|%)[ \t]{0,8})?#[ \t]?(end)?region\b|(\/\/|<!--|\/\*|--)[ \t]?(end)?region(?= LOG_SERVER_PROBE| agent log)/g
const OWNER = /^[ \t]{0,8}(?:LOG_SERVER_PROBE\b(?:[ \t]{1,8}([\w.-]{1,128}))?|(agent log))/
const MAX_LABEL = 300

export function findMarkers(text: string): Marker[] {
  const markers: Marker[] = []
  let line = 0
  for (const { 0: content, index } of text.matchAll(/[^\r\n]*(?:\r\n|\r|\n|$)/g)) {
    line++
    if (content.includes('region')) for (const marker of inLine(content, index, line)) markers.push(marker)
  }
  return markers
}

function ownerOf([, session = '', cursorLabel]: RegExpExecArray): string {
  return cursorLabel ? CURSOR : session
}

function* inLine(content: string, offset: number, line: number): Generator<Marker> {
  const first = content.length - content.trimStart().length
  const last = content.trimEnd().length
  const quotes = trackQuotes(content)
  let consumed = 0
  for (const match of content.matchAll(MARKER)) {
    const { index } = match
    if (index < consumed) continue
    const leader = match[1] ?? match[3] ?? '#'
    // Skip a marker in a string. Page text has stray apostrophes, so an HTML comment right after a tag always counts.
    if (quotes.isOpenAt(index) && !(leader === '<!--' && content[index - 1] === '>')) continue

    const after = index + match[0].length
    const closer = BLOCK_ENDS[leader]
    const closesAt = closer ? content.indexOf(closer, after) : -1
    const words = content.slice(after, Math.min(closesAt < 0 ? last : closesAt, after + MAX_LABEL))
    const owned = OWNER.exec(words)
    consumed = closer && closesAt >= 0 ? closesAt + closer.length : last
    // Inside a multi-line comment this is only prose about markers, and cutting here would break the comment.
    if (closer && closesAt < 0) return
    if (leader === '#' && index > first && content[first] === '*') return
    quotes.skipTo(consumed)
    yield {
      opens: !(match[2] ?? match[4]),
      owner: owned ? ownerOf(owned) : undefined,
      label: words.slice(owned?.[0].length).trim(),
      line,
      start: offset + index,
      end: offset + consumed,
      lineStart: index === first ? offset : undefined,
      lineEnd: consumed === last ? offset + content.length : undefined,
    }
  }
}

/** Tracks open quotes, to tell a marker from a string that contains one. Positions must be given in ascending order. */
function trackQuotes(content: string): { isOpenAt(index: number): boolean; skipTo(index: number): void } {
  const lastOf = new Map([...'"\'`'].map((quote) => [quote, content.lastIndexOf(quote)]))
  let open: string | undefined
  let position = 0
  return {
    isOpenAt(index) {
      for (; position < index; position++) {
        const character = content[position] as string
        if (character === '\\') position++
        else if (character === open) open = undefined
        else if (!open && (lastOf.get(character) ?? -1) > position) open = character
      }
      return !!open
    },
    skipTo(index) {
      position = index
      open = undefined
    },
  }
}

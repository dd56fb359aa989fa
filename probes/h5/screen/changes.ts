import { PIECE } from '../../core/screen/shown-secrets.ts'
import type { ScreenChange } from '../../core/screen-wire.ts'
import { createRestlessness, isTick, PLACE_PX, type Placed } from './restless.ts'
import type { Track } from './slides.ts'

/** The part of a `Sight` that is compared. `element` is used only for its identity. */
export interface Seen {
  element: object
  role: string
  text: string
  top: number
  track?: Track | undefined
}

interface Circumstances {
  /** The person has just acted. */
  isPrompted: boolean
  /** Whether an item appeared or disappeared only because the page scrolled. */
  isScrolled(sight: { element: object }): boolean
  /** How long the screen may already have looked like this before it was read. */
  unwatchedMs?: number
}

/** Groups screen changes that come close together, so that they are reported as one. */
export interface Episodes {
  see(screen: Seen[], t: number, how: Circumstances): void
  noteAct(): void
  /** Takes this screen as the baseline, without reporting any change. */
  startFrom(screen: Seen[]): void
  /** Undefined if nothing changed overall. `shownAt` is a time at which the reported change was visible. */
  end(): { t: number; shownAt: number; change: ScreenChange } | undefined
  /** The times of the first and the last change that `end` has not reported yet. */
  span(): [first: number, last: number] | undefined
}

const LISTED = 3
const SPINNER = '(a spinner)'

/**
 * The text to compare. Fields are left out because typing has its own events,
 * and images because they have no useful text.
 */
function wordsOf({ role, text }: Seen): string {
  if (role === 'spinner') return SPINNER
  if (/field|^image$|^private$/.test(role) || text === PIECE) return ''
  const state = /\(.*\)/.exec(role)?.[0]
  return text && state ? `${text} ${state}` : text
}

function withWords(screen: Seen[]): Placed[] {
  return screen.map((sight) => ({ ...sight, words: wordsOf(sight) })).filter(({ words }) => words)
}

/** The items of `screen` that are missing from `other`, compared by text and counting duplicates. */
function onlyIn(screen: Placed[], other: Placed[]): Placed[] {
  const counts = new Map<string, number>()
  const wordsInOther = new Map<object, string>()
  for (const { element, words } of other) {
    counts.set(words, (counts.get(words) || 0) + 1)
    wordsInOther.set(element, words)
  }
  const takeMatch = ({ words }: Placed): boolean => {
    const left = counts.get(words) || 0
    counts.set(words, left - 1)
    return left > 0
  }
  // Among equal texts, the elements that kept theirs are matched first, which leaves the one that changed.
  return screen
    .filter((sight) => !(wordsInOther.get(sight.element) === sight.words && takeMatch(sight)))
    .filter((sight) => !takeMatch(sight))
}

/** Sorts into page order, because the order in which items were noticed differs from run to run. */
function inOrderOf(screen: Placed[], sights: Placed[]): Placed[] {
  const all = screen.map(({ words }) => words)
  return sights.sort((a, b) => all.indexOf(a.words) - all.indexOf(b.words))
}

function takeFirst<T>(list: T[], isWanted: (item: T) => boolean): T | undefined {
  const index = list.findIndex(isWanted)
  return index < 0 ? undefined : list.splice(index, 1)[0]
}

/** Finds the text that each added text replaced, and removes it from `went`. */
function takeReplaced(
  went: Placed[],
  added: Placed[],
  before: Placed[],
  after: Placed[],
): Map<Placed, Placed> {
  const replaced = new Map<Placed, Placed>()
  function pairBy(isMatch: (was: Placed, now: Placed) => boolean): void {
    for (const now of added) {
      const was = !replaced.has(now) && takeFirst(went, (one) => isMatch(one, now))
      if (was) replaced.set(now, was)
    }
  }
  // When a whole page is replaced, new text is not paired with old text merely because it is in the same position.
  const isSmall = went.length + added.length <= LISTED * 2
  pairBy((was, now) => was.element === now.element)
  // An element that had text both before and after did not give its place to another.
  const isIn = (screen: Placed[], { element }: Placed): boolean =>
    screen.some((one) => one.element === element)
  if (isSmall)
    pairBy((was, now) => Math.abs(was.top - now.top) < PLACE_PX && !isIn(after, was) && !isIn(before, now))
  return replaced
}

export function createEpisodes(): Episodes {
  const restlessness = createRestlessness()
  let last: Placed[] = []
  let beforeEpisode: Placed[] = []
  let appeared: { sight: Placed; t: number; unwatchedMs: number }[] = []
  let gone: Placed[] = []
  let flashed: { sight: Placed; ms: number; isRough: boolean; shownAt: number }[] = []
  let restless: string[] = []
  let span: [number, number] | undefined

  const isNews = (sight: Placed): boolean => !restlessness.has(sight)

  return {
    span: () => span,
    noteAct: restlessness.noteAct,
    startFrom(screen) {
      last = withWords(screen)
    },
    see(whole, t, { isPrompted, isScrolled, unwatchedMs = 0 }) {
      const [before, screen] = [last, withWords(whole)]
      last = screen
      if (!span) beforeEpisode = before
      const allCame = onlyIn(screen, before).filter((sight) => !isScrolled(sight))
      const allWent = onlyIn(before, screen).filter((sight) => !isScrolled(sight))
      if (!isPrompted) restless.push(...restlessness.learn({ came: allCame, went: allWent, before, t }))
      const [came, went] = [allCame.filter(isNews), allWent.filter(isNews)]
      if (came.length + went.length > 0 || (!span && restless.length > 0)) span = [span?.[0] ?? t, t]

      const isPassing = (sight: Placed): boolean =>
        screen.some(({ track }) => !!track && track.content === sight.track?.content) ||
        came.some((next) => isTick(sight, next) && !gone.some(({ words }) => words === next.words))
      for (const { words } of allWent.filter(restlessness.has))
        takeFirst(appeared, ({ sight }) => sight.words === words)
      for (const sight of went) {
        const shown = takeFirst(appeared, (one) => one.sight.words === sight.words)
        if (!shown) gone.push(sight)
        // A passing carousel slide, or an intermediate value of an animated number, is not reported as a flash.
        else if (!isPassing(sight))
          flashed.push({
            sight,
            ms: t - shown.t + shown.unwatchedMs,
            isRough: shown.unwatchedMs + unwatchedMs > 0,
            shownAt: (shown.t + t - unwatchedMs) / 2,
          })
      }
      for (const sight of came)
        if (!takeFirst(gone, ({ words }) => words === sight.words)) appeared.push({ sight, t, unwatchedMs })
    },
    end() {
      const went = inOrderOf(beforeEpisode, gone.filter(isNews))
      const added = inOrderOf(last, appeared.map(({ sight }) => sight).filter(isNews))
      const replaced = takeReplaced(went, added, beforeEpisode, last)
      const isReplacement = (sight: Placed): boolean => replaced.has(sight)
      const flashes = flashed.filter(({ sight }) => isNews(sight))
      const change = shortened({
        changed: added.filter(isReplacement).map((sight) => [replaced.get(sight)?.words, sight.words]),
        flashed: flashes.map(({ sight, ms, isRough }) =>
          isRough ? [sight.words, ms, 'at most'] : [sight.words, ms],
        ),
        appeared: added.filter((sight) => !isReplacement(sight)).map(({ words }) => words),
        gone: went.map(({ words }) => words),
        restless,
      })
      const [t, lastAt = 0] = span || []
      const shownAt = flashes.filter(({ sight }) => sight.words !== SPINNER).pop()?.shownAt ?? lastAt
      appeared = []
      gone = []
      flashed = []
      restless = []
      span = undefined
      return t !== undefined && Object.keys(change).length > 0 ? { t, shownAt, change } : undefined
    },
  }
}

/** Keeps the first few distinct items of each list, and counts the rest. */
function shortened(lists: Record<string, unknown[]>): ScreenChange {
  const change: Record<string, unknown> = {}
  const more: Record<string, number> = {}
  for (const name of Object.keys(lists)) {
    const list = lists[name] as unknown[]
    const keys = list.map((item) => String(name === 'flashed' ? (item as unknown[])[0] : item))
    const listed = list.filter((_, index) => keys.indexOf(keys[index] as string) === index).slice(0, LISTED)
    if (list.length > 0) change[name] = listed
    if (list.length > listed.length) more[name] = list.length - listed.length
  }
  return Object.keys(more).length > 0 ? { ...change, more } : change
}

import type { ScreenChange } from '../../core/screen-wire.ts'

/** As much of a sight as is compared. `element` is only told from others. */
export interface Seen {
  element: object
  role: string
  text: string
  top: number
}

/** Gathers the changes of a screen that follow closely on one another, and tells them as one. */
export interface Episodes {
  /** `isScrolled` picks out what came or went only because the page moved. `isPrompted` means that the person has just acted. */
  see(screen: Seen[], t: number, how: { isPrompted: boolean; isScrolled(sight: Seen): boolean }): void
  /** Nothing if all is as it was. `ms` leads from `t` to a moment that shows what is told. */
  end(): { t: number; ms: number; change: ScreenChange } | undefined
  /** When the first and the last change that `end` has yet to tell were seen. */
  span(): [first: number, last: number] | undefined
}

const LISTED = 3
/** What changes this often in one place, with nobody asking, is a clock or a carousel. */
const RESTLESS_CHANGES = 3
const PLACE_PX = 12

/** What is typed has its own events, and a picture says nothing as text. */
function wordsOf({ role, text }: Seen): string {
  if (role === 'spinner') return '(a spinner)'
  if (/field|^image$|^private$/.test(role)) return ''
  const state = /\(.*\)/.exec(role)?.[0]
  return text && state ? `${text} ${state}` : text
}

/** Those of `screen` whose words `other` has fewer times. */
function onlyIn(screen: Seen[], other: Seen[]): Seen[] {
  const counts = new Map<string, number>()
  for (const sight of other) counts.set(wordsOf(sight), (counts.get(wordsOf(sight)) || 0) + 1)
  return screen.filter((sight) => {
    const left = counts.get(wordsOf(sight)) || 0
    counts.set(wordsOf(sight), left - 1)
    return left <= 0
  })
}

export function createEpisodes(): Episodes {
  const unaskedChanges = new Map<number, number>()
  /** The texts that each has kept changing between, without their digits. Any other text there is news. */
  const restlessShapes = new WeakMap<object, Set<string>>()
  const shapesByPlace = new Map<number, Set<string>>()
  let last: Seen[] = []
  let appeared: { sight: Seen; t: number }[] = []
  let gone: Seen[] = []
  let flashed: { sight: Seen; ms: number }[] = []
  let flashedAt = 0
  let restless: string[] = []
  let span: [number, number] | undefined

  const placeOf = ({ top }: Seen): number => Math.round(top / PLACE_PX)
  const shapeOf = (sight: Seen): string => wordsOf(sight).replace(/\d+/g, '0')
  const isRestless = (sight: Seen): boolean => !!restlessShapes.get(sight.element)?.has(shapeOf(sight))

  /** Only what takes the place of something else counts: a list that fills up by itself is news. */
  function noteRestless(came: Seen[], went: Seen[]): void {
    for (const sight of came) {
      const place = placeOf(sight)
      const replaced = went.find((other) => placeOf(other) === place)
      if (!replaced) continue
      const shapes = shapesByPlace.get(place) || new Set<string>()
      shapesByPlace.set(place, shapes.add(shapeOf(replaced)))
      if (!shapes.has(shapeOf(sight))) continue
      const count = (unaskedChanges.get(place) || 0) + 1
      unaskedChanges.set(place, count)
      if (count < RESTLESS_CHANGES) continue
      if (count === RESTLESS_CHANGES) restless.push(wordsOf(sight))
      restlessShapes.set(sight.element, shapes).set(replaced.element, shapes)
    }
  }

  return {
    span: () => span,
    see(whole, t, { isPrompted, isScrolled }) {
      const screen = whole.filter(wordsOf)
      const allCame = onlyIn(screen, last).filter((sight) => !isScrolled(sight))
      const allWent = onlyIn(last, screen).filter((sight) => !isScrolled(sight))
      last = screen
      if (!isPrompted) noteRestless(allCame, allWent)
      const came = allCame.filter((sight) => !isRestless(sight))
      const went = allWent.filter((sight) => !isRestless(sight))
      if (came.length + went.length > 0 || (!span && restless.length > 0)) span = [span?.[0] ?? t, t]

      for (const sight of went) {
        const index = appeared.findIndex((one) => wordsOf(one.sight) === wordsOf(sight))
        const [shown] = index < 0 ? [] : appeared.splice(index, 1)
        if (shown && sight.role !== 'spinner') flashedAt = (shown.t + t) / 2
        if (shown) flashed.push({ sight, ms: t - shown.t })
        else gone.push(sight)
      }
      for (const sight of came) {
        const index = gone.findIndex((one) => wordsOf(one) === wordsOf(sight))
        if (index < 0) appeared.push({ sight, t })
        else gone.splice(index, 1)
      }
    },
    end() {
      const changed: [string, string][] = []
      const went = gone.filter((sight) => !isRestless(sight))
      const added = appeared.map(({ sight }) => sight).filter((sight) => !isRestless(sight))
      // Where a whole page has been replaced, what merely lies in the same place has not changed into the other.
      const isSmall = went.length + added.length <= LISTED * 2
      const came = added.filter((sight) => {
        const index = went.findIndex(
          ({ element, top }) =>
            element === sight.element || (isSmall && Math.abs(top - sight.top) < PLACE_PX),
        )
        const [was] = index < 0 ? [] : went.splice(index, 1)
        if (was) changed.push([wordsOf(was), wordsOf(sight)])
        return !was
      })
      const flashes = flashed
        .filter(({ sight }) => !isRestless(sight))
        .map(({ sight, ms }) => [wordsOf(sight), ms])
      const lists = {
        changed,
        flashed: flashes,
        appeared: came.map(wordsOf),
        gone: went.map(wordsOf),
        restless,
      }
      const [t, lastAt = 0] = span || []
      const shownAt = flashedAt || lastAt
      flashedAt = 0
      appeared = []
      gone = []
      flashed = []
      restless = []
      span = undefined
      const change = shortened(lists)
      return t !== undefined && Object.keys(change).length > 0 ? { t, ms: shownAt - t, change } : undefined
    },
  }
}

function shortened(lists: Record<string, unknown[]>): ScreenChange {
  const change: Record<string, unknown> = {}
  const more: Record<string, number> = {}
  for (const name of Object.keys(lists)) {
    const list = lists[name] as unknown[]
    if (list.length > 0) change[name] = list.slice(0, LISTED)
    if (list.length > LISTED) more[name] = list.length - LISTED
  }
  return Object.keys(more).length > 0 ? { ...change, more } : change
}

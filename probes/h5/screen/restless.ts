/** Learns what keeps changing by itself, as a clock or a carousel does. */
import type { Track } from './slides.ts'

export interface Placed {
  element: object
  words: string
  top: number
  track?: Track | undefined
}

export interface Restlessness {
  has(sight: Placed): boolean
  /** Takes a change that the person did not cause. Returns the texts that are newly known to keep changing. */
  learn(change: { came: Placed[]; went: Placed[]; before: Placed[]; t: number }): string[]
  /** The person has acted, so the next change may be a slow response to that, even if the same change was seen before. */
  noteAct(): void
}

export const PLACE_PX = 12
/** After this many changes in one place, any recurring text there counts as restless. */
const RESTLESS_CHANGES = 3
const LONGEST_MOVE_MS = 700
/** The largest step that counts as a tick, since a busy page may skip a second. */
const LARGEST_TICK = 2

const placeOf = ({ top }: Placed): number => Math.round(top / PLACE_PX)
const shapeOf = ({ words }: Placed): string => words.replace(/\d+/g, '0')

/** Whether `to` is the next value of a clock or a counter, in the same place. */
export function isTick(from: Placed, to: Placed): boolean {
  if (placeOf(from) !== placeOf(to) || shapeOf(from) !== shapeOf(to)) return false
  const inSeconds = ({ words }: Placed): number =>
    Array.from(words.match(/\d+/g) || []).reduce((sum, part) => sum * 60 + Number(part), 0)
  return Math.abs(inSeconds(from) - inSeconds(to)) <= LARGEST_TICK
}

export function createRestlessness(): Restlessness {
  const changesByPlace = new Map<number, number>()
  /** For each place, the texts (without their digits) that have appeared by themselves since the person last acted. */
  const shapesByPlace = new Map<number, Set<string>>()
  /** For each element, the texts that it cycles through, without their digits. Any other text there is reported. */
  const restlessShapes = new WeakMap<object, Set<string>>()
  const recurringByPlace = new Map<number, Set<string>>()
  const namedShapes = new Set<string>()
  const movedAt = new Map<string, number>()
  const carousels = new Set<string>()

  function isNewCarousel({ content, isNamed }: Track, before: Placed[], t: number): boolean {
    if (carousels.has(content) || !before.some(({ track }) => track?.content === content)) return false
    const first = movedAt.get(content) ?? t
    movedAt.set(content, first)
    if (isNamed || t - first > LONGEST_MOVE_MS) carousels.add(content)
    return carousels.has(content)
  }

  /** Only text that replaces other text counts. A list that grows by itself is still reported. */
  function isNewlyRestless(sight: Placed, went: Placed[]): boolean {
    const place = placeOf(sight)
    const beside = went.filter((other) => placeOf(other) === place)
    const replaced = beside.find(({ element }) => element === sight.element) || beside[0]
    if (!replaced) return false
    const shapes = shapesByPlace.get(place) || new Set<string>()
    const recurring = recurringByPlace.get(place) || new Set<string>()
    const shape = shapeOf(sight)
    const recurs = shape === shapeOf(replaced) || shapes.has(shape) || recurring.has(shape)
    shapesByPlace.set(place, shapes.add(shape))
    if (!recurs) return false
    recurringByPlace.set(place, recurring.add(shape))
    const isClock = /\d ?: ?\d\d/.test(sight.words) && isTick(replaced, sight)
    const before = changesByPlace.get(place) || 0
    const count = before + (isClock ? RESTLESS_CHANGES : 1)
    changesByPlace.set(place, count)
    if (count < RESTLESS_CHANGES) return false
    restlessShapes.set(sight.element, recurring).set(replaced.element, recurring)
    // Report each shape once, so that the rows of a table that is redrawn repeatedly give one entry.
    const isNew = before < RESTLESS_CHANGES && !namedShapes.has(shape)
    namedShapes.add(shape)
    return isNew
  }

  return {
    has: (sight) =>
      (!!sight.track && carousels.has(sight.track.content)) ||
      !!restlessShapes.get(sight.element)?.has(shapeOf(sight)),
    learn: ({ came, went, before, t }) =>
      came
        .filter(
          (sight) =>
            (sight.track && isNewCarousel(sight.track, before, t)) ||
            (!carousels.has(sight.track?.content as string) && isNewlyRestless(sight, went)),
        )
        .map(({ words }) => words),
    noteAct() {
      movedAt.clear()
      shapesByPlace.clear()
    },
  }
}

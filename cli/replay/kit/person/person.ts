import { setTimeout as sleep } from 'node:timers/promises'
import type {
  Lulls,
  PathPoint,
  Point,
  PressOptions,
  ScrollOptions,
  Size,
  SwipeOptions,
  Target,
  Timing,
  TypingOptions,
} from '../../../../probes/core/replay/steps.ts'
import type { Tab } from '../base/tab.ts'
import { describe, openEyes } from './eyes.ts'
import { createFingers } from './fingers.ts'
import { createRhythm } from './rhythm.ts'

/** Does what a person does with a phone. A call with an `at` option waits until that time in the recorded session. */
export interface Person {
  open(path: string, options?: Timing): Promise<void>
  reload(options?: Timing): Promise<void>
  back(options?: Timing): Promise<void>
  forward(options?: Timing): Promise<void>

  /** Taps where the element is, even if something covers it or it is disabled. */
  tap(target: Target, options?: PressOptions): Promise<void>
  /** Touches the same point as before, whatever is there now. */
  tapAgain(options?: PressOptions): Promise<void>
  swipe(target: Target, path: PathPoint[], options?: SwipeOptions): Promise<void>
  /** A `null` target scrolls the page. */
  scroll(target: Target | null, to: Point, options?: ScrollOptions): Promise<void>

  type(target: Target, text: string, options?: TypingOptions): Promise<void>
  /** Types with an input method. The last draft is the text that stays. */
  compose(target: Target, drafts: string[], options?: TypingOptions): Promise<void>
  paste(target: Target, text: string, options?: TypingOptions): Promise<void>
  /** Replaces all of a field's text at once, as autofill does. */
  fill(target: Target, text: string, options?: Timing): Promise<void>
  /** A `null` target sends the key to whatever has the focus. */
  press(target: Target | null, key: string, options?: TypingOptions): Promise<void>
  /** Picks from a list, a calendar or a slider. */
  choose(target: Target, values: string[], options?: Timing): Promise<void>

  showKeyboard(heightLeft: number, options?: Timing & { shrinksPage?: boolean }): Promise<void>
  hideKeyboard(options?: Timing): Promise<void>
  /** Rotates the phone, or resizes the window. */
  resize(size: Size, options?: Timing): Promise<void>
  /** Switches to another app. */
  leave(options?: Timing): Promise<void>
  comeBack(options?: Timing): Promise<void>
  goOffline(options?: Timing): Promise<void>
  goOnline(options?: Timing): Promise<void>

  /** Waits, up to a limit, until the app has no open request and has stopped changing. */
  settle(options?: Timing): Promise<void>
}

export interface PersonOptions extends Lulls {
  /** How long a step waits for its element. */
  patienceMs?: number
  /** The total number of steps, for the error message of a step that fails. */
  stepCount?: number
  /** Called just before each step is performed. */
  onStep?(index: number): void
}

/** One step: what to wait for, and then each of its moves. */
interface Doing {
  what: string
  prepare?(): Promise<unknown>
  moves: (() => Promise<unknown>)[]
  /** The step continues while responses arrive, so responses do not wait for it to end. */
  isLong?: boolean
}

/** How long a step waits for the responses that came before it on the phone. */
const TURN_MS = 3000
const SCROLL_MS = 1000
const FRAME_MS = 16

/** Call this before the page has loaded anything. */
export async function createPerson(tab: Tab, personOptions: PersonOptions = {}): Promise<Person> {
  const { page, context, pace, origin } = tab
  const { patienceMs = 5000, idle = [], unending = [], stepCount, onStep } = personOptions
  const eyes = await openEyes(tab, patienceMs, unending)
  const fingers = await createFingers(tab, eyes)
  const rhythm = createRhythm(pace, eyes, idle)
  let answers: (boolean | string)[] = []
  let stepsBegun = 0
  let point: Point = [0, 0]
  let sizeWithoutKeyboard: Size | null = null

  page.on('dialog', (dialog) => {
    const answer = /^(?:confirm|prompt)$/.test(dialog.type()) ? (answers.shift() ?? false) : true
    const closing = answer === false ? dialog.dismiss() : dialog.accept(answer === true ? undefined : answer)
    // The page may have closed meanwhile.
    closing.catch(() => {})
  })

  async function step({ what, prepare, moves, isLong }: Doing, options: TypingOptions = {}): Promise<void> {
    const index = stepsBegun++
    const times = timesOf(moves.length, options)
    const turns = times.map((at) => pace.takeTurn(at))
    try {
      for (const [nth, move] of moves.entries()) {
        const [at, turn] = [times[nth], turns[nth]]
        if (at !== undefined && index > 0) await rhythm.waitUntil(at)
        await turn?.ready(TURN_MS)
        if (nth === 0) {
          await prepare?.()
          answers = [...(options.answers ?? [])]
          onStep?.(index)
        }
        if (at !== undefined) rhythm.mark(at)
        if (isLong) turn?.done()
        await move()
        turn?.done()
      }
    } catch (error) {
      const [reason] = String(error instanceof Error ? error.message : error).split('\n')
      const place = stepCount ? `${index + 1} of ${stepCount}` : index + 1
      throw new Error(`Step ${place}, ${what}, could not be done: ${reason}`, { cause: error })
    } finally {
      for (const turn of turns) turn.done()
    }
  }

  const simply = (what: string, move: () => Promise<unknown>, options?: Timing) =>
    step({ what, moves: [move] }, options)

  function travel(what: string, go: (until: { waitUntil: 'commit' }) => Promise<unknown>, options?: Timing) {
    async function move(): Promise<void> {
      await go({ waitUntil: 'commit' })
      // The phone recorded this time when the new page's first script ran, so count the next pause from here.
      if (options?.at !== undefined) rhythm.mark(options.at)
    }
    // The page that is being left may load more slowly here than it did on the phone.
    const prepare =
      stepsBegun > 0 ? () => eyes.until(async () => !(await eyes.isLoading()), TURN_MS) : undefined
    return step({ what, prepare, moves: [move], isLong: true }, options)
  }

  async function aim(target: Target, share: Point | undefined): Promise<void> {
    await eyes.find(target)
    const aimed = await eyes.inPage('aim', target, share)
    if (!aimed) throw new Error('the page went away.')
    point = aimed
  }

  function touch(what: string, prepare: Doing['prepare'], options: PressOptions = {}) {
    const { holdMs, mouse } = options
    const move = () =>
      holdMs
        ? fingers.stroke(point, [[0, 0, holdMs]], options)
        : fingers.tap(point, { mouse, isRepeat: !prepare })
    return step({ what, prepare, moves: [move], isLong: !!holdMs }, options)
  }

  /** The typed text may be a secret, so `verb`, which appears in errors, never includes it. */
  function inField(verb: string, target: Target, moves: Doing['moves'], options: TypingOptions = {}) {
    async function prepare(): Promise<void> {
      await eyes.find(target)
      await eyes.inPage('focus', options.select)
    }
    return step({ what: `${verb} ${describe(target)}`, prepare, moves }, options)
  }

  /** Scrolls and slows down like a flung list. A jump would skip the rows in between, and whatever they load. */
  async function glide(to: Point, isPage: boolean, ms: number): Promise<void> {
    const endsAt = performance.now() + ms
    for (let left = ms; left > FRAME_MS; ) {
      await sleep(FRAME_MS)
      const before = left
      left = Math.max(0, endsAt - performance.now())
      await eyes.inPage('scroll', to, isPage, 1 - (left / before) ** 2)
    }
  }

  const insert = (text: string) => (text ? page.keyboard.insertText(text) : page.keyboard.press('Delete'))

  async function setKeyboard(heightLeft?: number, shrinksPage?: boolean): Promise<void> {
    const size = sizeWithoutKeyboard ?? page.viewportSize()
    if (size && heightLeft && shrinksPage) {
      sizeWithoutKeyboard = size
      await page.setViewportSize({ width: size.width, height: heightLeft })
    } else if (sizeWithoutKeyboard) {
      await page.setViewportSize(sizeWithoutKeyboard)
      sizeWithoutKeyboard = null
    } else await eyes.inPage('setVisibleHeight', heightLeft)
  }

  return {
    open(path, options) {
      const url = origin + path.replace(/^\/?/, '/')
      return travel(`open ${path}`, (until) => page.goto(url, until), options)
    },
    reload: (options) => travel('reload', (until) => page.reload(until), options),
    back: (options) => travel('go back', (until) => page.goBack(until), options),
    forward: (options) => travel('go forward', (until) => page.goForward(until), options),

    tap: (target, options) => touch(`tap ${describe(target)}`, () => aim(target, options?.point), options),
    tapAgain: (options) => touch('tap again', undefined, options),
    swipe(target, path, options = {}) {
      const prepare = () => aim(target, options.point)
      const move = () => fingers.stroke(point, path, options)
      return step({ what: `swipe on ${describe(target)}`, prepare, moves: [move], isLong: true }, options)
    },
    scroll(target, to, options) {
      async function move(): Promise<void> {
        await glide(to, !target, options?.glideMs ?? 0)
        // Retry for a while, as the list may still be growing. It may also correctly stay shorter than on the phone.
        await eyes.until(() => eyes.inPage('scroll', to, !target), SCROLL_MS)
      }
      const prepare = target ? () => eyes.find(target) : undefined
      const what = `scroll ${target ? describe(target) : 'the page'}`
      return step({ what, prepare, moves: [move], isLong: true }, options)
    },

    type(target, text, options) {
      const keys = [...text].map((key) => () => page.keyboard.type(key))
      return inField('type into', target, text ? keys : [() => insert('')], options)
    },
    compose(target, drafts, options) {
      const moves = drafts.map(
        (draft, nth) => () => (draft && nth === drafts.length - 1 ? insert(draft) : fingers.draft(draft)),
      )
      return inField('type into', target, moves, options)
    },
    paste: (target, text, options) =>
      inField(
        'paste into',
        target,
        [async () => (await eyes.inPage('paste', text)) && insert(text)],
        options,
      ),
    fill: (target, text, options) =>
      inField('fill', target, [() => insert(text)], { ...options, select: 'all' }),
    press(target, key, options) {
      const move = () => page.keyboard.press(key)
      return target
        ? inField(`press ${key} in`, target, [move], options)
        : simply(`press ${key}`, move, options)
    },
    choose(target, values, options) {
      async function move(): Promise<void> {
        const isChosen = await eyes.until(() => eyes.inPage('choose', values), patienceMs)
        if (!isChosen) throw new Error('it has no such option.')
      }
      return inField('choose in', target, [move], options)
    },

    showKeyboard: (heightLeft, options) =>
      simply('show the keyboard', () => setKeyboard(heightLeft, options?.shrinksPage), options),
    hideKeyboard: (options) => simply('hide the keyboard', () => setKeyboard(), options),
    resize(size, options) {
      sizeWithoutKeyboard = null
      return simply('turn the phone', () => page.setViewportSize(size), options)
    },
    leave: (options) => simply('leave the browser', () => eyes.inPage('setHidden', true), options),
    comeBack: (options) => simply('come back', () => eyes.inPage('setHidden', false), options),
    goOffline: (options) => simply('go offline', () => context.setOffline(true), options),
    goOnline: (options) => simply('go online', () => context.setOffline(false), options),

    async settle({ at } = {}) {
      if (at !== undefined) await rhythm.waitUntil(at)
      await eyes.settle()
    },
  }
}

/** When each move of a step happened on the phone. A move with no recorded time follows immediately. */
function timesOf(count: number, { at, gaps = [] }: TypingOptions): number[] {
  if (at === undefined) return []
  const times = [at]
  for (const gap of gaps.slice(0, count - 1)) times.push((times.at(-1) ?? at) + gap)
  return times
}

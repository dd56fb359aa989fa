/** The probe cannot read a mini program's elements, so it records the data that is sent to the view as the screen. */
import type { Kernel, ProbeModule } from '../core/kernel.ts'
import type { Probe } from '../core/probe.ts'
import { maskShown } from '../core/screen/shown-secrets.ts'
import { keepTexts } from '../core/screen/texts.ts'
import type { ScreenItem } from '../core/screen-wire.ts'
import type { Commands, Json } from '../core/wire.ts'
import { createDataChanges } from './data-changes.ts'
import { createDataReader, type DataLine, lineText } from './data-lines.ts'
import { jsonCopy } from './json-copy.ts'
import { followPageData, stepsOf, type ViewData, valueAt } from './page-data.ts'
import { currentPage, currentUrl } from './pages.ts'
import { blankTyped } from './typed-texts.ts'

interface Options {
  /** Adds a listener for the person's taps, and for their leaving the app. */
  onAct(listener: () => void): void
  onRoute(listener: () => void): void
}

interface Screen {
  viewsInFront(): ViewData[]
  read(): DataLine[]
}

/** An animation may set data for every frame. */
const LOOK_EVERY_MS = 100
const ROW_CHARACTERS = 200

function recordScreen(probe: Probe, { onAct, onRoute }: Options): Screen {
  const { clock, deep, guard, masker } = probe
  const texts = keepTexts(probe)
  const changes = createDataChanges()
  const readData = createDataReader(probe)
  const viewsInFront = followPageData(probe, schedule)
  const read = (): DataLine[] => readData(viewsInFront())
  /** The last reading. It is undefined after a pause, so that changes made during the pause are not reported. */
  let shown: { page: object | undefined; lines: DataLine[] } | undefined = { page: undefined, lines: [] }
  let changedAt = 0
  let lookedAt = 0

  function schedule(): void {
    const isScheduled = changedAt > 0
    changedAt = clock.now()
    if (isScheduled) return
    const wait = Math.min(lookedAt + LOOK_EVERY_MS - changedAt, LOOK_EVERY_MS)
    if (wait > 0) clock.after(wait, guard(look))
    else clock.soon(guard(look))
  }

  function look(): void {
    const t = changedAt
    const page = currentPage()
    changedAt = 0
    if (!t || !page || !deep.isRecording()) return
    lookedAt = clock.now()
    const lines = read()
    texts.add([['page', currentUrl()], ...lines.map((line): ScreenItem => ['', lineText(line)])], t)
    const change = shown && changes.between(shown.page === page ? shown.lines : [], lines, t)
    shown = { page, lines }
    if (!change) return
    const masked = (part: unknown): unknown =>
      typeof part === 'string' ? maskShown(masker, part).slice(0, ROW_CHARACTERS) : part
    // Add 1 ms, so that the change sorts after the code that caused it, even within the same millisecond.
    deep.add({
      kind: 'screen',
      name: 'changed',
      t: t + 1,
      bytes: 1000,
      data: () => jsonCopy(change, masked) as Json,
    })
  }

  function flush(): void {
    look()
    texts.send()
  }

  probe.onPause((isPaused) => {
    if (isPaused) return void flush()
    shown = undefined
    texts.forgetLast()
    changedAt = clock.now()
    look()
  })
  probe.onFlush(flush)
  onRoute(() => {
    // Start tracking a page that has no hooks of its own. It may be about to set data.
    viewsInFront()
    schedule()
  })
  onAct(() => {
    flush()
    changes.noteAct(clock.now())
  })
  return { viewsInFront, read }
}

/**
 * Asking for `page` returns the lines of `tapline screen`.
 * Asking for `data`, or a path in it, returns the page's own data.
 */
function inspect(
  asked: string,
  { viewsInFront, read }: Screen,
  { masker }: Kernel,
): Commands['inspect']['result'] {
  const [page] = viewsInFront()
  if (!page) throw new Error('No page is open')
  const about = { asked, page: currentUrl() }
  if (asked === 'page') return { ...about, value: read().map(lineText) }
  const steps = stepsOf(asked)
  const path = steps.slice(1)
  const copy = jsonCopy(valueAt(page.instance.data, path))
  const value = blankTyped(masker, new Map(page.blanked), path.join('.'), copy, valueAt(page.data, path))
  // Nest the value under its keys, because the reply is masked by key.
  const within = steps.reduceRight<unknown>((inner, step) => ({ [step]: inner }), value)
  return value === undefined ? about : { ...about, within }
}

export function screenModule(probe: Probe, options: Options): ProbeModule {
  let screen: Screen
  return {
    records: ['screen', 'film'],
    start() {
      screen = recordScreen(probe, options)
    },
    commands: { inspect: ({ selector }) => inspect(selector, screen, probe) },
  }
}

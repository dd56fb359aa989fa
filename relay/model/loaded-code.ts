import type { Attempt } from './attempt.ts'
import type { CodeRun, Copy, Loaded, LoadedPage, SavedFile } from './base/loaded-data.ts'
import { isMiniProgram } from './base/mini-programs.ts'
import { buildRunIn, staleBuildIn } from './mini-program-build.ts'

/** What is known of one file. */
interface Finding extends CodeRun {
  /** `page`: a page loaded the file. `unloaded`: the file is for a browser, but no page loaded it. `server`: neither. */
  place: 'page' | 'unloaded' | 'server'
  /**
   * Where an expected probe would have to fire to settle an `unknown`:
   * in the page, or in either the page or the server.
   */
  settledBy?: 'page' | 'either'
}

const TEST = /(?:^|\/)(?:tests?|__tests__|e2e)\/|[._](?:test|spec)\.\w+$/
const SCRIPT = /\.(?:[cm]?[jt]sx?|vue|svelte|coffee|elm)$/
const STYLE = /\.(?:css|s[ac]ss|less|styl)$/
const MARKUP = /\.(?:html?|ejs|erb|hbs|handlebars|njk|jinja2?|j2|twig|pug|liquid|astro|cshtml|jsp|tmpl)$/
const ASSET = /\.(?:png|jpe?g|gif|webp|avif|svg|woff2?|ttf|wasm)$/
const MAX_STALE_FILES = 3
const PROBE_ON_PATH = '--expect <a probe on the fixed path>'

const ORIGINS: Record<Copy['from'], { words: string; remedy: string }> = {
  network: { words: 'loaded', remedy: '--reload' },
  cache: {
    words: 'that the browser had cached',
    remedy: 'Run `tapline reload --hard`, or serve the file with Cache-Control: no-cache.',
  },
  worker: {
    words: 'that its service worker had stored',
    remedy: 'Run `tapline reload --hard`, or have the service worker update its cache.',
  },
}

const UNSEEN_RESTART = 'Tapline cannot see whether the server had restarted with its part of the change.'

/** Whether a person's attempt ran the files that make up a change. */
export function codeRunIn(attempt: Attempt, change: SavedFile[]): CodeRun {
  const { id, loaded, expect } = attempt
  const byProbes = judgeByProbes(attempt, change)
  if (isMiniProgram(attempt.phone?.info) && change.length > 0) return buildRunIn(attempt, change, byProbes)
  if (!loaded || change.length === 0) return byProbes

  const withoutTests = change.filter(({ file }) => !TEST.test(file))
  const findings = (withoutTests.length > 0 ? withoutTests : change).map((saved) =>
    judgeFile(id, loaded, { ...saved, file: saved.file || 'the change' }),
  )
  const old = findings.find(({ ran }) => ran === 'old')
  if (old) return codeRun(old)
  if (expect.length > 0 && !sawExpected(attempt)) return byProbes

  // A changed file that no page loaded is harmless, as long as the page ran some other part of the change.
  const inPage = findings.find(({ place, ran }) => place === 'page' && ran === 'new')
  const open = findings.filter(({ ran, place }) => ran === 'unknown' && !(inPage && place === 'unloaded'))
  const isServerProbe = sawExpected(attempt) && attempt.tally.expectedFreshAt === 0
  const isSettled = ({ settledBy }: Finding) =>
    isServerProbe ? settledBy === 'either' : !!settledBy && byProbes.ran === 'new'
  const unsettled = open.find((finding) => !isSettled(finding))
  if (unsettled) return codeRun(unsettled)
  if (isServerProbe && !inPage)
    return { ran: 'new', why: `${id}’s expected probes fired in the server after the change.` }
  if (open.length > 0) return byProbes
  const { ran, why } = inPage ?? findings[0] ?? byProbes
  return findings.some(({ place }) => place === 'server')
    ? { ran, why: `${why} ${UNSEEN_RESTART}` }
    : { ran, why }
}

/** Describes a cached copy that may be older than `time`. Returns undefined if the pages used no such copy. */
export function storedCopyIn({ pages }: Loaded, time: number): string | undefined {
  const stored = usedOf(pages)
    .flatMap((page) => [...page.copies, page.document])
    .find(({ from, earliest = 0 }) => from !== 'network' && earliest < time)
  return stored && `a copy of ${stored.files[0] ?? 'one of the app’s files'} ${ORIGINS[stored.from].words}`
}

/** A sentence that names the edited files of which the phone certainly ran older copies in a person's attempt. */
export function staleCodeIn(attempt: Attempt): string | undefined {
  const { id, loaded } = attempt
  if (!loaded) return undefined
  if (loaded.build) return staleBuildIn(attempt)
  const stale = (loaded.edited ?? []).flatMap((saved) => {
    const holdings = usedOf(loaded.pages).flatMap((page) => {
      const copy = copyIn(page, saved.file)
      return copy ? { copy, ran: judgeCopy(id, page, copy, saved).ran } : []
    })
    // If a bundle was sent after the edit but built before it, the phone's cache is not to blame.
    const isUnfetched = holdings.every(
      ({ copy, ran }) => ran === 'old' && (copy.earliest ?? 0) < saved.savedAt,
    )
    return holdings[0] && isUnfetched ? { ...saved, from: holdings[0].copy.from } : []
  })
  if (stale.length === 0) return undefined

  const files = stale.sort((a, b) => b.savedAt - a.savedAt).map(({ file }) => file)
  const more = files.length > MAX_STALE_FILES ? ` and ${files.length - MAX_STALE_FILES} more` : ''
  const [was, it, copy] = files.length > 1 ? ['were', 'them', 'copies'] : ['was', 'it', 'a copy']
  const fact = `${files.slice(0, MAX_STALE_FILES).join(', ')}${more} ${was} edited, but this phone has not fetched ${it}`
  const stored = stale.find(({ from }) => from !== 'network')
  const cause = stored ? `: it ran ${copy} ${ORIGINS[stored.from].words}` : ''
  return `${fact}${cause}. Run \`tapline reload --hard\`, which keeps the app’s stored data.`
}

function copyIn(page: LoadedPage, file: string): Copy | undefined {
  return [...page.copies, page.document].find(({ files }) => files.includes(file))
}

function codeRun({ ran, why, remedy }: CodeRun): CodeRun {
  return remedy ? { ran, why, remedy } : { ran, why }
}

function sawExpected({ evidence, expect }: Attempt): boolean {
  return !!evidence && evidence.missing.length < expect.length
}

/** Without the proxy, the expected probes are the only evidence of which code ran. */
function judgeByProbes(attempt: Attempt, change: SavedFile[]): CodeRun {
  const { id, tally } = attempt
  if (!sawExpected(attempt)) {
    const why = `${id} saw no expected probe, so nothing shows that the fixed code ran.`
    return { ran: 'unknown', why, remedy: PROBE_ON_PATH }
  }
  if (tally.expectedFreshAt === 0) {
    const why = `${id}’s expected probes came from this computer, so nothing shows what the phone ran.`
    return { ran: 'unknown', why, remedy: '--expect <a probe in the page>' }
  }
  if (change.some(({ savedAt }) => tally.expectedFreshAt < savedAt)) {
    const why = `${id}’s expected probes did not fire on a page loaded or hot-updated after the change.`
    return { ran: 'unknown', why, remedy: '--reload' }
  }
  return {
    ran: 'new',
    why: `${id}’s expected probes fired on a page loaded or hot-updated after the change.`,
  }
}

function judgeFile(id: string, loaded: Loaded, saved: SavedFile): Finding {
  const { file, savedAt } = saved
  const holders = usedOf(loaded.pages.filter((page) => copyIn(page, file)))
  const runs = holders.map((page) => judgeCopy(id, page, copyIn(page, file) as Copy, saved))
  const [first] = runs
  if (first && runs.every(({ ran }) => ran === first.ran)) return { ...first, place: 'page' }
  if (first) {
    const why = `Not every page of ${id} had the new ${file}.`
    return { ran: 'unknown', why, remedy: '--reload', place: 'page' }
  }

  if (savedAt <= (loaded.omittedUpTo ?? -1)) {
    const why = `${id} loaded too many newer files for its copy of ${file} to be on record.`
    return { ran: 'unknown', why, remedy: PROBE_ON_PATH, place: 'page', settledBy: 'page' }
  }
  const isForBrowser = loaded.unloaded.includes(file) || ASSET.test(file)
  if (isForBrowser || isBesideModules(file, loaded)) {
    const why = `Nothing shows that the phone loaded ${file} in ${id}.`
    const settledBy = isForBrowser ? 'page' : 'either'
    return { ran: 'unknown', why, remedy: PROBE_ON_PATH, place: 'unloaded', settledBy }
  }
  const pages = usedOf(loaded.pages)
  return doubtAboutBundles(id, pages, saved) ?? judgeServerFile(id, pages, saved)
}

function usedOf(pages: LoadedPage[]): LoadedPage[] {
  return pages.some(({ used }) => used) ? pages.filter(({ used }) => used) : pages
}

function judgeCopy(id: string, page: LoadedPage, copy: Copy, { file, savedAt }: SavedFile): CodeRun {
  const { earliest = 0, latest = Infinity, builtAt = Infinity } = copy
  if (Math.min(earliest, builtAt) >= Math.floor(savedAt))
    return { ran: 'new', why: `In ${id}, the phone loaded ${file} after it was saved.` }
  if ((page.hotUpdatedAt ?? 0) >= savedAt) {
    if (copy.socketUpdates && copy.from !== 'worker')
      return { ran: 'new', why: `In ${id}, the page was hot-updated after ${file} was saved.` }
    return {
      ran: 'unknown',
      why: `Nothing shows that ${id}’s hot update brought ${file}.`,
      remedy: '--reload',
    }
  }
  if (earliest >= savedAt) {
    const why = `In ${id}, the phone ran a bundle that was built before ${file} was saved.`
    return { ran: 'old', why, remedy: 'Build the app again.' }
  }
  const { words, remedy } = ORIGINS[copy.from]
  if (latest < savedAt)
    return {
      ran: 'old',
      why: `In ${id}, the phone ran a copy of ${file} ${words} before the change.`,
      remedy,
    }
  return { ran: 'unknown', why: `Nothing shows which version of ${file} the phone had in ${id}.`, remedy }
}

/** If the page loads other scripts in this file's folder as separate modules, this file is probably browser code too. */
function isBesideModules(file: string, { pages }: Loaded): boolean {
  if (!SCRIPT.test(file) || /server|\bapi\b/i.test(file)) return false
  const modules = pages.flatMap(({ copies }) =>
    copies.filter((copy) => copy.files.length === 1 && !copy.socketUpdates),
  )
  const folders = modules.map(({ files: [module = ''] }) => module.slice(0, module.lastIndexOf('/') + 1))
  return folders.some((folder) => folder !== '' && file.startsWith(folder))
}

/** A bundle that does not list its files may contain this file, so the bundle must be newer than the file's last save. */
function doubtAboutBundles(
  id: string,
  pages: LoadedPage[],
  { file, savedAt }: SavedFile,
): Finding | undefined {
  const mayHoldFile = ({ mayHold }: Copy) =>
    (mayHold && STYLE.test(file)) || (mayHold === 'script' && SCRIPT.test(file))
  const bundles = pages.flatMap(({ copies }) => copies.filter(mayHoldFile))
  const stale = bundles.find(({ earliest = 0 }) => earliest < savedAt)
  if (stale) {
    const why = `${file} may be in a bundle, and nothing shows that the phone’s copy in ${id} is from after the change.`
    return { ran: 'unknown', why, remedy: ORIGINS[stale.from].remedy, place: 'page' }
  }
  if (!bundles.some(({ builtAt = Infinity }) => builtAt < savedAt)) return undefined
  const why = `${file} may be in a bundle of ${id} that was built before the change.`
  const remedy = 'Build the app again, or add --expect with a probe on the fixed path.'
  return { ran: 'unknown', why, remedy, place: 'page', settledBy: 'either' }
}

/**
 * No page loads the server's code,
 * so the most that can be shown is that the server answered a request after the change.
 */
function judgeServerFile(id: string, pages: LoadedPage[], { file, savedAt }: SavedFile): Finding {
  const stale = pages.find(({ document }) => (document.earliest ?? 0) < savedAt)
  if (!stale)
    return {
      ran: 'new',
      why: `In ${id}, the dev server sent the page after ${file} was saved.`,
      place: 'server',
    }
  const { remedy } = ORIGINS[stale.document.from]
  if (MARKUP.test(file) || STYLE.test(file)) {
    const why = `Nothing shows that the page of ${id} was sent after ${file} was saved.`
    return { ran: 'unknown', why, remedy, place: 'server' }
  }
  if (pages.some(({ requestedAt = 0 }) => requestedAt >= savedAt)) {
    const why = `In ${id}, the dev server answered a request from the page after ${file} was saved.`
    return { ran: 'new', why, place: 'server' }
  }
  const why = `In ${id}, the dev server answered nothing from the phone after ${file} was saved.`
  return { ran: 'unknown', why, remedy, place: 'server', settledBy: 'either' }
}

import { isAbsolute } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { DeviceInfo } from '../../probes/core/wire.ts'
import type { Target } from '../config.ts'
import { isTargetUrl } from '../dev-server/target.ts'
import { createUpstream } from '../dev-server/upstream.ts'
import { errorCode, errorMessage } from '../errors.ts'
import type { Located } from '../model/base/envelope.ts'
import { isMiniProgram } from '../model/base/mini-programs.ts'
import type { TracedScript } from '../model/base/traced-script.ts'
import { warn } from '../warn.ts'
import { hotModuleId, hotModuleUrl, isRewrittenInPlace, moduleOf } from './bundle.ts'
import { createNameFinder } from './by-name.ts'
import { readEvalModule } from './eval-module.ts'
import { createProject } from './files.ts'
import { TRACED_SITE } from './function-frames.ts'
import { createMiniProgramScripts } from './mini-program.ts'
import { appScriptAt } from './mini-program-frames.ts'
import type { Unmapped } from './mini-program-maps.ts'
import { readBuiltScript, readProjectScript } from './read-disk.ts'
import { readServedScript } from './read-served.ts'
import { isForeignPath, type Lookup, type MappedFrame, type Script } from './script.ts'
import { createScriptCache, type ScriptCache } from './script-cache.ts'
import { CLOCK_SKEW_MS, createServedVersions, type Version } from './served-versions.ts'
import { type CopyShifts, columnBefore } from './shifts.ts'
import { decodePath } from './source-name.ts'
import { parseStack, type StackFrame } from './stack.ts'
import type { Sought } from './written-calls.ts'

export interface LocatorOptions {
  /** The project root. */
  root: string
  target(): Target | undefined
  /** The origins under which phones load the proxied app. */
  publicOrigins(): string[]
  /** Folders with the scripts or maps of a built or deployed app. */
  mapFolders(): string[]
  ownPorts(): number[]
  /**
   * The text that the proxy inserted into the first copy of a script sent at or after `since`.
   * `url` is a path and query.
   */
  shiftsOf?(url: string, since: number): CopyShifts | undefined
  tracedScript?(key: string): TracedScript | undefined
  /** When the content of one of a mini program's files last changed. */
  savedAt?(file: string): number | undefined
}

export interface LocateQuery {
  stack: string
  /** The error's message, if any, so that frames quoted in the message are not mistaken for real frames. */
  message?: string
  /** When it happened, in epoch ms on the relay's clock. */
  at: number
  /** When the page loaded or the process started, on the same clock. */
  loadedAt: number
  /** Also return `frames` and `code`. */
  detail: boolean
  /** The device's description of itself. For a mini program, this identifies the build. */
  info?: DeviceInfo
  /** What to look for in a mini program's source, if the stack cannot be mapped. */
  sought?: Sought | undefined
}

export interface Locator {
  /** Records that a script was sent to a phone. `url` is its path and query, and `validator` its ETag or Last-Modified. */
  noteServed(url: string, validator: string | undefined): void
  /** Never throws, and waits at most two seconds for scripts. Returns synchronously if everything it needs is cached. */
  locate(query: LocateQuery): Located | Promise<Located>
}

const TIME_LIMIT_MS = 2000
const MAX_DETAILED_FRAMES = 20
const MAX_BUNDLES = 60
const CONTEXT_LINES = 2
const MAX_CODE_CHARACTERS = 200
const DEV_SERVER_DOWN = ['ECONNREFUSED', 'ECONNRESET']
const SCRIPT_FILE = /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/

/** Finds where a stack's frames lie in the original source. A line that cannot be trusted is left out. */
export function createLocator(options: LocatorOptions): Locator {
  const project = createProject(options.root)
  const upstream = createUpstream(options.ownPorts)
  const miniProgramScript = createMiniProgramScripts(project, options.savedAt)
  const findByName = createNameFinder(options.root, options.savedAt)
  const versions = createServedVersions()
  const cache = createScriptCache((key, error) => {
    // A dev server is often down or restarting, and is asked again later.
    if (!DEV_SERVER_DOWN.includes(errorCode(error) ?? '')) warnUnmapped(key, error)
  })

  const serves = (url: URL, target: Target) =>
    /^https?:$/.test(url.protocol) &&
    (options.publicOrigins().includes(url.origin) || isTargetUrl(url, target))

  /**
   * Adjusts a script's look-ups for the text that the proxy inserted in the page's copy. `unit` names an `eval` module.
   */
  function asSent(script: ReturnType<ScriptCache['get']>, sentAs: string, since: number, unit = '') {
    if (typeof script === 'string' || script instanceof Promise) return script
    const shifts = options.shiftsOf?.(sentAs, since)?.[unit]
    const find: Script['find'] = (line, column, fn) =>
      script.find(line, columnBefore(shifts, line, column), fn)
    return shifts ? { ...script, find } : script
  }

  function fromTarget(url: URL, target: Target, version: Version) {
    const folders = options.mapFolders()
    const server = { target, upstream, serves: (other: URL) => serves(other, target) }
    const key = [servedKey(url, target), ...folders].join('\n')
    return cache.get(key, version, () => readServedScript(url, server, folders, project))
  }

  function fromFolders(url: URL, version: Version, otherwise: 'foreign' | 'unknown') {
    const folders = options.mapFolders()
    if (folders.length === 0) return otherwise
    const read = async () => (await readBuiltScript(decodePath(url.pathname), folders, project)) ?? 'foreign'
    const script = cache.get([url.pathname, ...folders].join('\n'), version, read)
    return script === 'foreign' ? otherwise : script
  }

  /** The frame names only the module, so search for the module in the bundles that the page was sent. */
  function fromBundles(name: string, target: Target, { loadedAt, at }: LocateQuery) {
    for (const { key, version } of versions.scriptsFor(loadedAt, at).slice(0, MAX_BUNDLES)) {
      const bundle = fromTarget(new URL(key), target, version)
      if (bundle instanceof Promise) return bundle
      if (bundle === 'unknown' && key.includes('.hot-update.')) break
      const literal = typeof bundle === 'object' && bundle.evalModules?.get(name)
      if (!literal) continue
      const moduleKey = [key, name, version.since].join('\n')
      const module = cache.get(moduleKey, { since: version.since }, () =>
        readEvalModule(name, literal, project),
      )
      return asSent(module, key.slice(target.origin.length), version.since, name)
    }
    return 'unknown'
  }

  /** A hot update arrives over a WebSocket, but the chunk holds the same code until the next edit. */
  function fromHotChunk(url: URL, id: string, target: Target, at: number) {
    const chunk = fromTarget(new URL(url.pathname, url), target, { since: at })
    return typeof chunk === 'string' || chunk instanceof Promise ? chunk : moduleOf(chunk, id)
  }

  function fromTable(key: string, site: number): Pick<Script, 'find'> {
    const loc = options.tracedScript?.(key)?.sites[site]?.loc
    return { find: () => (loc ? { loc } : 'unknown') }
  }

  function scriptFor({ url: address }: StackFrame, query: LocateQuery) {
    const { loadedAt, at } = query
    const target = options.target()
    if (isForeignPath(address.replaceAll('\\', '/').replace(/\?.*/, ''))) return 'foreign'
    const [, key, site] = TRACED_SITE.exec(address) ?? []
    if (key) return fromTable(key, Number(site))
    const inApp = appScriptAt(address, isMiniProgram(query.info))
    if (inApp) return inApp === 'foreign' ? inApp : miniProgramScript(inApp, query)
    const whenLoaded = { since: loadedAt }
    if (isAbsolute(address) || address.startsWith('file:///')) {
      const file = isAbsolute(address) ? address : fileURLToPath(address)
      if (!SCRIPT_FILE.test(file)) return 'foreign'
      return cache.get(file, whenLoaded, () => readProjectScript(file, project))
    }
    if (/^webpack(?:-internal)?:/.test(address))
      return target ? fromBundles(address, target, query) : 'unknown'
    // This may be the app's code, but it exists only inside the page.
    if (address.startsWith('blob:')) return 'unknown'
    if (!/^https?:/.test(address) || !URL.canParse(address)) return 'foreign'

    const url = new URL(address)
    if (!target || !serves(url, target)) return fromFolders(url, whenLoaded, 'foreign')
    const hotId = hotModuleId(url)
    // A page that was opened on the dev server itself got nothing from the proxy.
    const isProxied = options.publicOrigins().includes(url.origin)
    if (hotId) {
      const module = fromHotChunk(url, hotId, target, at)
      return isProxied ? asSent(module, hotModuleUrl(hotId), at) : module
    }
    const version = versions.versionFor(servedKey(url, target), loadedAt, at)
    const script = version ? fromTarget(url, target, version) : 'unknown'
    const found = script === 'unknown' ? fromFolders(url, whenLoaded, 'unknown') : script
    return isProxied ? asSent(found, url.pathname + url.search, version?.since ?? loadedAt) : found
  }

  /** Returns the location as far as the cache knows it, and the pending reads that may improve it. */
  function attempt(frames: StackFrame[], query: LocateQuery) {
    const lookups: (MappedFrame | Unmapped | 'unknown')[] = []
    const reads: Promise<void>[] = []
    for (const frame of frames) {
      if (lookups.length === (query.detail ? MAX_DETAILED_FRAMES : 1)) break
      let lookup: Lookup | Unmapped = 'unknown'
      try {
        const script = scriptFor(frame, query)
        if (script instanceof Promise) reads.push(script)
        else lookup = typeof script === 'string' ? script : script.find(frame.line, frame.column, frame.fn)
      } catch (error) {
        // A failure loses only this frame, and not the rest of the stack.
        if (!isBadAddress(error)) warnUnmapped(frame.url, error)
      }
      if (lookup !== 'foreign') lookups.push(lookup)
    }
    return { located: describe(lookups, query.detail), reads }
  }

  async function finish(frames: StackFrame[], query: LocateQuery, first: ReturnType<typeof attempt>) {
    let timer: NodeJS.Timeout | undefined
    const timeUp = new Promise<'late'>((resolve) => {
      timer = setTimeout(resolve, TIME_LIMIT_MS, 'late')
    })
    let latest = first
    // Each round finishes at least one read for one frame, unless the cache is too full to keep the result.
    for (let round = 0; round < frames.length * 4 + MAX_BUNDLES && latest.reads.length > 0; round++) {
      const outcome = await Promise.race([Promise.all(latest.reads), timeUp])
      latest = attempt(frames, query)
      if (outcome === 'late') break
    }
    clearTimeout(timer)
    return latest.located
  }

  return {
    noteServed(path, validator) {
      const target = options.target()
      if (!target || isForeignPath(path) || !URL.canParse(target.origin + path)) return
      const url = new URL(target.origin + path)
      versions.note(servedKey(url, target), validator)
      // Read the script now if it has no validator, since nothing could show later that it is still the one that was
      // sent. Only static files are fetched again: a script from an API, such as JSONP, may have side effects.
      if (
        /\.\w+$/.test(url.pathname) &&
        !/\.(php|aspx?|jsp|cgi)$/.test(url.pathname) &&
        (!validator || isRewrittenInPlace(path))
      )
        void fromTarget(url, target, { since: Date.now() })
    },
    locate(asked) {
      const now = Date.now()
      if (typeof asked.stack !== 'string' || !(asked.loadedAt <= now + CLOCK_SKEW_MS)) return {}
      // A device's clock may run a little ahead, so clamp its times. No script can have been read in the future.
      const query = { ...asked, loadedAt: Math.min(asked.loadedAt, now), at: Math.min(asked.at, now) }
      const frames = parseStack(query.stack, query.message)
      const first = attempt(frames, query)
      const orByName = (located: Located): Located | Promise<Located> =>
        located.unmapped && query.sought ? findByName(query.sought, frames, query, located) : located
      return first.reads.length > 0 ? finish(frames, query, first).then(orByName) : orByName(first.located)
    },
  }
}

/** A stack may name any URL, so an invalid URL is not worth a warning. */
function isBadAddress(error: unknown): boolean {
  return error instanceof URIError || /^ERR_INVALID_(FILE_)?URL/.test(errorCode(error) ?? '')
}

function warnUnmapped(address: string, error: unknown): void {
  // A query may hold the app's secrets.
  warn(`No source lines for ${address.replace(/[?\n].*/s, '')}`, errorMessage(error))
}

function servedKey(url: URL, target: Target): string {
  return target.origin + url.pathname + url.search
}

function describe(found: (MappedFrame | Unmapped | 'unknown')[], detail: boolean): Located {
  const lookups = found.map((lookup) => (typeof lookup === 'object' && 'why' in lookup ? 'unknown' : lookup))
  const [first] = lookups
  const located: Located = typeof first === 'object' ? { loc: first.loc } : {}
  if (typeof found[0] === 'object' && 'why' in found[0]) located.unmapped = found[0].why
  if (!detail) return located

  const frames = lookups.flatMap((lookup) => (lookup === 'unknown' ? [] : [lookup.loc]))
  if (frames.length > 0) located.frames = frames
  if (typeof first === 'object' && first.lines && first.loc.line <= first.lines.length) {
    const firstLine = Math.max(1, first.loc.line - CONTEXT_LINES)
    const lines = first.lines.slice(firstLine - 1, first.loc.line + CONTEXT_LINES).map(shorten)
    if (lines.at(-1) === '') lines.pop()
    located.code = { firstLine, lines }
  }
  return located
}

function shorten(line: string): string {
  return line.length > MAX_CODE_CHARACTERS ? `${line.slice(0, MAX_CODE_CHARACTERS - 1)}…` : line
}

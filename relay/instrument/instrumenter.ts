/**
 * Turns a script from the dev server into the instrumented copy that a browser gets. This works without a
 * relay. See docs/tracing.md.
 */
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { errorMessage } from '../errors.ts'
import type { TracedScript } from '../model/base/traced-script.ts'
import { AT_ONCE, createProject } from '../sources/files.ts'
import { inlineMap, mapReference } from '../sources/mapped-script.ts'
import type { ServedMap } from '../sources/read-served.ts'
import { isForeignUrl, pathOf } from '../sources/served-files.ts'
import type { CopyShifts } from '../sources/shifts.ts'
import { warn } from '../warn.ts'
import { digest } from './digest.ts'
import type { Insertion } from './insertions.ts'
import { createPinnedDigests, type PinnedDigests } from './pinned-digests.ts'
import { emptyPlan, type Plan, planScript } from './plan.ts'
import { buildName, createThreadPlanner } from './planner.ts'
import { isUtf16, readScriptText } from './script-bytes.ts'
import type { ServedScript, Unit, Untraced } from './units.ts'

/** Code to insert besides the tracer's calls, such as log points. */
export interface Additions {
  /**
   * A cache key that changes whenever `moreInsertions` would return something else.
   * It is empty while there is nothing to add.
   */
  variant(): string
  /** Called for each unit that holds the app's own code, unless the copy for this variant is cached. */
  moreInsertions(unit: Unit): Insertion[]
  /** Whether there is anything to add to these files. If not, a large script can be planned off the main thread. */
  concerns?(files: string[]): boolean
}

export interface InstrumenterOptions {
  root: string
  additions?: Additions | undefined
  pinned?: PinnedDigests
}

export interface ScriptResponse {
  /** Path and query. */
  url: string
  /** The body, decompressed. */
  body: Buffer
  /** The response's `SourceMap` header. */
  mapHeader?: string | undefined
  /** Fetches a source map that is not inline. `reference` is relative to the script. */
  readMap?(reference: string): Promise<ServedMap | undefined>
  /** The body is the text of an inline `<script>` in the page at `url`. */
  isInline?: boolean
}

/** Describes how one script was instrumented. */
export interface ScriptCopy {
  /** Derived from the script, its map, the variant and the build of Tapline. */
  id: string
  variant: string
  /** When this copy was last known to match the project's files. */
  madeAt: number
  files: string[]
  tables: TracedScript[]
  shifts: CopyShifts
  untraced: Untraced[]
}

export interface Instrumented {
  copy: ScriptCopy
  /** The new body. Undefined if the script is sent unchanged. */
  changed?: Buffer | undefined
}

export interface Instrumenter {
  /** Never fails: a script that cannot be changed comes back unchanged, with the reason. */
  instrument(response: ScriptResponse): Promise<Instrumented>
  /** Whether instrumenting the same script again would give this copy. */
  isCurrent(copy: ScriptCopy): boolean
  pinned: PinnedDigests
}

/** Planning a script of this size takes tens of milliseconds, so larger ones are planned in a worker thread. */
const LARGE_CHARACTERS = 100_000
const MAX_CACHED_BYTES = 64 * 1024 * 1024
const ENTRY_BYTES = 2000
const MAX_FILES_CHECKED = 200
/** Vite wraps a file in code of its own when it is imported in one of these ways. */
const WRAPPED = /[?&](?:worker|sharedworker|url|raw|inline|init)(?:&|$)/

/** Whether a URL may serve the app's own code. Other responses need not be read. */
export function mayHoldOwnCode(url: string): boolean {
  return !isForeignUrl(url) && !WRAPPED.test(url)
}

export function createInstrumenter(options: InstrumenterOptions): Instrumenter {
  const { root, additions, pinned = createPinnedDigests() } = options
  const project = createProject(root, AT_ONCE)
  const build = buildName()
  const planInThread = createThreadPlanner(root, build)
  const variantNow = (): string => `${build} ${additions?.variant() ?? ''}`
  /** Least recently used first. */
  const cache = new Map<string, Instrumented>()
  const underWay = new Map<string, Promise<Instrumented>>()
  let cachedBytes = 0

  async function plan(script: ServedScript): Promise<Plan> {
    const adding = additions?.variant() ? additions : undefined
    const size = script.code.length + (typeof script.map === 'object' ? script.map.text.length / 4 : 0)
    if (planInThread && size > LARGE_CHARACTERS) {
      const planned = await planInThread(script)
      if (!adding || planned.files.length === 0 || adding.concerns?.(planned.files) === false) return planned
    }
    return planScript(script, {
      project,
      build,
      moreInsertions: adding && ((unit) => adding.moreInsertions(unit)),
    })
  }

  async function make(response: ScriptResponse, content: string): Promise<Instrumented> {
    const { url, body, isInline } = response
    const made = { variant: variantNow(), madeAt: Date.now() }
    function result({ files, tables, shifts, untraced }: Plan, changed?: Buffer): Instrumented {
      const id = digest(content, ...tables.map(({ key }) => key), JSON.stringify([shifts, untraced]))
      return { copy: { id, ...made, files, tables, shifts, untraced }, changed }
    }
    const untouched = (why: string) => result(emptyPlan({ why }))

    if (isUtf16(body)) return untouched('it is in UTF-16')
    try {
      const text = readScriptText(body)
      pinned.collect(text.code)
      const planned = await plan({
        path: pathOf(url),
        code: text.code,
        isInline,
        map: await mapOf(text.code, response),
      })
      if (planned.insertions.length === 0) return result(planned)
      // A browser normalises a page's line breaks before it hashes the inline scripts.
      const hashed = isInline ? Buffer.from(text.code.replace(/\r\n?/g, '\n')) : body
      if (pinned.has(hashed)) return untouched('pinned by integrity or a CSP hash')
      const changed = text.withInsertions(planned.insertions)
      return changed ? result(planned, changed) : untouched('it is not in UTF-8')
    } catch (error) {
      warn(`Could not trace ${pathOf(url)}`, errorMessage(error))
      return untouched('Tapline failed to trace it')
    }
  }

  function keep(content: string, made: Instrumented): void {
    const bytesOf = ({ changed }: Instrumented) => ENTRY_BYTES + 2 * (changed?.length ?? 0)
    const drop = (key: string, old: Instrumented | undefined) => {
      if (old && cache.delete(key)) cachedBytes -= bytesOf(old)
    }
    drop(content, cache.get(content))
    cache.set(content, made)
    cachedBytes += bytesOf(made)
    for (const [key, old] of cache) {
      if (cachedBytes <= MAX_CACHED_BYTES) break
      drop(key, old)
    }
  }

  function isCurrent({ variant, madeAt, files }: ScriptCopy): boolean {
    if (variant !== variantNow() || pinned.changedAt() > madeAt) return false
    // An edit to comments or types moves a source file's lines,
    // although the built script and Vite's ETag stay the same.
    return files.slice(0, MAX_FILES_CHECKED).every((file) => !isSavedSince(join(root, file), madeAt))
  }

  async function instrument(response: ScriptResponse): Promise<Instrumented> {
    const content = digest(variantNow(), pathOf(response.url), response.body)
    const cached = cache.get(content)
    if (cached && isCurrent(cached.copy)) {
      keep(content, cached)
      return cached
    }
    const making = underWay.get(content) ?? make(response, content)
    underWay.set(content, making)
    const made = await making
    underWay.delete(content)
    keep(content, made)
    return made
  }

  return { instrument, isCurrent, pinned }
}

async function mapOf(
  code: string,
  { url, mapHeader, readMap }: ScriptResponse,
): Promise<ServedScript['map']> {
  const reference = mapHeader ?? mapReference(code)
  if (!reference) return undefined
  try {
    const text = inlineMap(reference)
    return (text ? { text, urlPath: pathOf(url) } : await readMap?.(reference)) ?? 'unreadable'
  } catch {
    return 'unreadable'
  }
}

function isSavedSince(file: string, time: number): boolean {
  try {
    const savedAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0
    return savedAt >= time && savedAt <= Date.now() + 1
  } catch {
    return false
  }
}

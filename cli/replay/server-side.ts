/**
 * Recorded responses hide any change in the server's behaviour.
 * This file works out when a replay needs the real server.
 */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Attempt } from '../../relay/model/attempt.ts'
import { storedBatch } from '../../relay/model/base/trace-data.ts'
import { extensionOf, roleOf } from '../../relay/model/file-roles.ts'
import type { ReplaySource } from '../../relay/model/replay/base/source.ts'
import type { State } from '../../relay/model/state.ts'
import { codeComparer } from '../../relay/model/versions.ts'
import { listed } from '../../relay/plain.ts'
import type { ServedCode } from '../browser/served-code.ts'

/** Changed files and expected probes that may belong to the server, because the phone's page did not have them. */
export interface Suspects {
  files: string[]
  probes: string[]
}

/** Documents and styles always come from the dev server, so recorded responses never hide a change to them. */
const NEVER_HIDDEN = new Set(
  'html htm css scss sass less styl vue svelte astro mdx ejs erb hbs njk pug twig liquid jinja j2 tmpl cshtml wasm'.split(
    ' ',
  ),
)
const MANIFEST = /(?:^|\/)(?:package|[jt]sconfig[^/]*)\.json$/
/** These tools only check or compile code. */
const TOOL_CONFIG =
  /(?:^|\/)\.?(?:eslint|prettier|stylelint|commitlint|babel|swc|postcss|tailwind|uno|browserslist)(?:rc|\.config)(?:\.\w+)?$/
const BUNDLER_CONFIG = /(?:^|\/)(?:vite|webpack|rspack|rsbuild|rollup)(?:\.\w+)?\.config\.\w+$/
const ANSWERS_REQUESTS = /proxy|middleware|configureServer|headers|mock/i
const BUNDLED = /^[cm]?[jt]sx?$/

/** `textOf` returns undefined for a file that has been deleted. */
export function mayRunOnServer(file: string, textOf: (file: string) => string | undefined): boolean {
  if (roleOf(file) !== 'source' || NEVER_HIDDEN.has(extensionOf(file))) return false
  if (MANIFEST.test(file) || TOOL_CONFIG.test(file)) return false
  const config = BUNDLER_CONFIG.test(file) ? textOf(file) : undefined
  return config === undefined || ANSWERS_REQUESTS.test(config)
}

export function suspectsOf(
  state: State,
  { attempt: original, lines, bodyOf }: ReplaySource,
  replay: Attempt,
  root: string,
): Suspects {
  const textOf = (file: string): string | undefined =>
    existsSync(join(root, file)) ? readFileSync(join(root, file), 'utf8') : undefined
  const loaded = new Set(
    lines.flatMap((line) => {
      const body: unknown = line.kind === 'trace' && line.data.loaded && bodyOf(line)
      return storedBatch(body) ? body.loaded.map(({ file }) => file) : []
    }),
  )
  const inPage = new Set([
    ...lines.flatMap(({ kind, name }) => (kind === 'probe' ? name : [])),
    ...(state.logPoints ?? []).map(({ name }) => name),
  ])
  const changed = codeComparer(state.attempts, state.tracked)(original.code, replay.code).app
  // The server can use a new file only if an older file has changed too. By itself, a new file is a scratch file.
  const isNew = (file: string): boolean =>
    !!replay.code?.changes?.[file]?.isNew && !original.code?.changes?.[file]
  return {
    files: changed
      .map(({ file }) => file)
      .filter((file) => !loaded.has(file) && !isNew(file) && mayRunOnServer(file, textOf)),
    probes: [...replay.expect, ...replay.expectAbsent].filter((name) => !inPage.has(name)),
  }
}

/** `code` must have served one run with recorded responses, which shows what the current page loads. */
export function serverSideOf(suspects: Suspects, code: ServedCode): { isLive: boolean; caveat?: string } {
  const probes = suspects.probes.filter((name) => !code.holds(name))
  const unloaded = suspects.files.filter((file) => !code.files.has(file))
  const files = unloaded.filter((file) => !code.hasUnmappedScript() || !BUNDLED.test(extensionOf(file)))
  const live = (why: string) => ({
    isLive: true,
    caveat: `It ran against the real server, as recorded answers would hide ${why}. The phone’s timing was kept, unlike with --live.`,
  })
  if (files.length > 0) return live(`the change to ${listed(files, 3)}, which the page never loads`)
  if (probes.length > 0) return live(`the probe ${listed(probes, 3)}, which is not in the page`)
  if (unloaded.length === 0) return { isLive: false }
  return {
    isLive: false,
    caveat: `${listed(unloaded, 3)} may be in a script that has no source map. If it is server code, add --live.`,
  }
}

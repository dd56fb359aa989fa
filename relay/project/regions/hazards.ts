/** A region is removed only if it is known to do nothing but log, and removing it leaves the rest of the program unchanged. */
import { blankOut } from './code.ts'
import { type Hazard, notLogging } from './hazard.ts'
import { isAsInjected } from './injected.ts'
import { findContent } from './markup.ts'
import { pageUsesName, usesName } from './names.ts'
import { createOtherCheck } from './other-hazards.ts'
import { findScriptElements } from './parsers.ts'
import { contains, cut, INJECTED, type Region, type Span } from './regions.ts'
import { findScriptHazards } from './script-hazards.ts'
import { readScript } from './script-tree.ts'

export interface Surroundings {
  path: string
  text: string
  /** The trimmed lines of committed code that removing the regions would lose. */
  committedLines?: Set<string>
  /** Finds another file that imports `name` from this file. */
  importerOf?(name: string): string | undefined
}

const SCRIPT = /\.([cm]?[jt]sx?|wxs|sjs)$/i
const PAGE = /\.(x?html?|vue|nvue|svelte|astro|ejs|php|erb|hbs|njk|jsp|twig|liquid|jinja2?)$/i
const UNPARSED: Hazard = {
  kind: 'unparsed',
  message: 'the script has a syntax error, so there is no telling what removing it would do',
}
const COMMITTED: Hazard = {
  kind: 'product_code',
  message: 'it holds committed code. Move that out of the markers',
}
const CHANGED_INJECTION: Hazard = {
  kind: 'product_code',
  message: 'it holds code that `inject` did not write. Move that out of the markers',
}

/** The scripts in a file. Each is padded with spaces at the front, so that its offsets match the file's. */
function scriptsOf(path: string, text: string) {
  const whole = SCRIPT.test(path) ? [{ start: 0, end: text.length }] : []
  const spans = PAGE.test(path) ? findScriptElements(text).map(({ content }) => content) : whole
  return spans.map((span) => ({ span, text: ' '.repeat(span.start) + text.slice(span.start, span.end) }))
}

/**
 * `regions` must be in order and not overlap. A region that is kept may depend on another region, so the check repeats
 * until it finds no new hazard.
 */
export function findHazards(regions: Region[], around: Surroundings): Map<Region, Hazard> {
  const { path, text, committedLines, importerOf } = around
  const hazards = new Map<Region, Hazard>()
  const bodyOf = ({ body }: Region): string => text.slice(body.start, body.end)
  const written = regions.filter((region) => !isAsInjected(text, region))
  if (written.length === 0) return hazards

  const touches = (span: Span) => (region: Region) => contains(span, region.body) || contains(region, span)
  const scripts = scriptsOf(path, text)
    .filter(({ span }) => written.some(touches(span)))
    .map((script) => ({ ...script, tree: readScript(script.text) }))
  const isInMarkup = (region: Region): boolean =>
    !SCRIPT.test(path) && /^\s*(<!--|\{\/\*)/.test(text.slice(region.start, region.body.start))

  function plainHazard(region: Region): Hazard | undefined {
    if (region.label === INJECTED) return CHANGED_INJECTION
    const body = bodyOf(region)
    if (body.split('\n').some((line) => committedLines?.has(line.trim()))) return COMMITTED
    // A script in a page may fail to parse because of template syntax. A region inside it is then checked by pattern.
    const isUnparsed = scripts.some(
      ({ span, tree }) => !tree && (SCRIPT.test(path) || contains(region, span)),
    )
    if (isUnparsed) return UNPARSED
    if (!isInMarkup(region)) return undefined
    const content = !PAGE.test(path) && body.includes('<script') ? body : findContent(body)
    return content === undefined ? undefined : notLogging(content)
  }

  function hazardsAmong(going: Region[]): [Region, Hazard][] {
    const found: [Region, Hazard][] = []
    const unchecked = new Set(going.filter((region) => !isInMarkup(region)))
    for (const { span, text: script, tree } of scripts) {
      const inScript = going.filter(touches(span))
      if (!tree || inScript.length === 0) continue
      const page = cut(blankOut(text, [span]), going)
      const userOf = (name: string, isExported: boolean): string | undefined => {
        if (pageUsesName(page, name)) return 'the page'
        return isExported ? importerOf?.(name) : undefined
      }
      const pageProbes = going.filter((region) => !inScript.includes(region)).map(bodyOf)
      const isUsedByPageProbe = (name: string): boolean => pageProbes.some((probe) => usesName(probe, name))
      found.push(...findScriptHazards({ text: script, tree, userOf, isUsedByPageProbe }, inScript))
      for (const region of inScript) if (contains(span, region.body)) unchecked.delete(region)
    }
    if (unchecked.size === 0) return found
    const check = createOtherCheck(path, text, going, importerOf)
    for (const region of unchecked) {
      const hazard = check(region)
      if (hazard) found.push([region, hazard])
    }
    return found
  }

  for (const region of written) {
    const hazard = plainHazard(region)
    if (hazard) hazards.set(region, hazard)
  }
  for (let known = -1; known < hazards.size; ) {
    known = hazards.size
    for (const [region, hazard] of hazardsAmong(written.filter((one) => !hazards.has(one))))
      hazards.set(region, hazard)
  }
  return hazards
}

import type { MatchedRule } from '../../probes/core/inspect-wire.ts'
import type { Project } from './files.ts'
import { decodePath } from './source-name.ts'

/** What a compiler adds to the selectors of a Vue, Svelte or Astro component. */
const SCOPE_MARK = /\[data-(?:v|astro-cid)-\w+\]|:where\(\.svelte-\w+\)|\.svelte-\w+/g
/** `.title` in a CSS module, as Vite renames it. */
const MODULE_CLASS = /\._([\w-]+?)_[a-z\d]{5}_\d+/g
const COMMENT = /\/\*[\s\S]*?\*\/|(?<=^[ \t]*)\/\/.*/gm

/** Finds the project file that a CSS rule is written in, and the rule's line if that is certain. */
export async function placeOfRule(
  { sheet, selector, occurrence }: MatchedRule,
  project: Project,
): Promise<{ file: string; line?: number | undefined } | undefined> {
  if (!sheet) return undefined
  const isAddress = /^https?:/.test(sheet) && URL.canParse(sheet)
  const path = isAddress ? decodePath(new URL(sheet).pathname) : sheet.replace(/\?.*/, '')
  const name = isAddress ? path.replace(/\/$/, '/index.html').slice(1) : path
  const found = await project.find(name, (text) => linesOfSelector(text, selector).length > 0)
  if (!found) return undefined
  const lines = linesOfSelector(found.text, selector)
  // A style tag that is not in the page's file was created by a script.
  if (lines.length === 0 && /\.html?$/.test(name)) return undefined
  const [index, count] = occurrence ?? [0, 1]
  return { file: found.path, line: lines.length === count ? lines[index] : undefined }
}

/** The first line of each rule in a style sheet, page or component that has this selector. */
export function linesOfSelector(text: string, selector: string): number[] {
  const wanted = normalise(selector.replace(SCOPE_MARK, '').replace(MODULE_CLASS, '.$1'))
  // A comment becomes blank, so that lines keep their numbers.
  const code = text.replace(COMMENT, (comment) => comment.replace(/[^\n]/g, ' '))
  const lines: number[] = []
  let line = 1
  for (const [piece] of code.matchAll(/[^{};]*[{};]?/g)) {
    if (piece.endsWith('{')) {
      const lead = /^[\s\S]*<style[^>]*>\s*|^\s*/.exec(piece)?.[0] ?? ''
      if (normalise(piece.slice(lead.length, -1)) === wanted) lines.push(line + countBreaks(lead))
    }
    line += countBreaks(piece)
  }
  return lines
}

function countBreaks(text: string): number {
  return text.split('\n').length - 1
}

/** Normalises the differences that a browser introduces when it parses a selector. */
function normalise(selector: string): string {
  return selector
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/ ?([>+~,]) ?/g, '$1')
    .replace(/(^|,)& ?(?=[.#>+~\w])|\*(?=[.#:[])/g, '$1')
    .replace(/["']/g, '')
    .replaceAll('::', ':')
}

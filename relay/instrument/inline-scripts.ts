/** Finds a page's inline script in the project's files, since its functions have no source location otherwise. */
import type { Project } from '../sources/files.ts'
import { isMinified, pageFileName } from '../sources/plain-script.ts'
import { type Script, splitLines } from '../sources/script.ts'
import { positionsIn } from './positions.ts'
import { type AnyNode, forEachChild, isFunction, parseScript } from './syntax.ts'

/** Matches the scripts that React, Next.js, Vite, SvelteKit and live-reloading servers inject into a page. */
const FRAMEWORK_SCRIPT =
  /\$R[BCSTVX]\b|\$\$reactFormReplay|self\.__next_|\$RefreshReg\$|__sveltekit|__bs_script__|refreshCSS/

export function definesOwnFunctions(code: string): boolean {
  if (!/\bfunction\b|=>|\)\s*\{/.test(code) || FRAMEWORK_SCRIPT.test(code)) return false
  try {
    return hasFunction(parseScript(code))
  } catch {
    return false
  }
}

function hasFunction(node: AnyNode): boolean {
  let isFound = isFunction(node)
  forEachChild(node, (child) => {
    isFound ||= hasFunction(child)
  })
  return isFound
}

/** Returns undefined unless the script's exact text occurs exactly once in the page's file. */
export async function inlineSource(
  code: string,
  urlPath: string,
  project: Project,
): Promise<Script | undefined> {
  const withPlainBreaks = (text: string) => splitLines(text).join('\n')
  const wanted = withPlainBreaks(code)
  const onDisk = await project.find(pageFileName(urlPath), (text) => withPlainBreaks(text).includes(wanted))
  const written = withPlainBreaks(onDisk?.text ?? '')
  const offset = written.indexOf(wanted)
  if (!onDisk || offset < 0 || offset !== written.lastIndexOf(wanted)) return undefined
  const start = positionsIn(written).at(offset)
  const lines = splitLines(written)
  return {
    find(line, column) {
      const loc = {
        file: onDisk.path,
        line: start.line + line - 1,
        column: line === 1 ? start.column + column - 1 : column,
      }
      return isMinified(lines[loc.line - 1] ?? '') ? 'unknown' : { loc, lines }
    },
    sources: [{ file: onDisk.path, text: onDisk.text, isOnDisk: true }],
    changedAt: onDisk.modifiedAt,
    bytes: written.length,
  }
}

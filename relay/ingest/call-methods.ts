/**
 * Finds a mini program's methods in the source.
 * The phone knows only their names, and the stack at which they were registered.
 */
import { posix } from 'node:path'
import type { Registration } from '../../probes/core/calls-wire.ts'
import type { Loc } from '../model/base/envelope.ts'
import type { TracedScript, TracedSite } from '../model/base/traced-script.ts'
import { createProject, readInside, type TextFile } from '../sources/files.ts'

const EXTENSIONS = ['.vue', '.tsx', '.jsx', '.ts', '.js']
const RELATIVE_IMPORT = /\b(?:from|require\()\s*['"](\.[^'"]+)['"]/g
const BUILT = /(?:^|\/)(?:dist|unpackage)\//
const MAX_FILES = 20
const MAX_NAME_CHARACTERS = 100

/** A file that may contain the methods. Matches from `line` onwards are preferred. */
interface Candidate {
  file: TextFile
  line: number
}

/** `frames` is the registration's stack. A method that cannot be found gets the location of its registration. */
export async function placeRegistration(
  { key, names, path }: Registration,
  frames: Loc[],
  root: string,
): Promise<TracedScript> {
  // Unlike a page, the app has no path, and its stack may have no frame in the source. Look in the `app` file then.
  const isUnplacedApp = frames.length === 0 && names.includes('onLaunch')
  const candidates = await candidatesFor(frames, isUnplacedApp ? 'app' : path, root)
  const [first] = candidates
  const sites = names.map((whole): TracedSite | null => {
    if (!first) return null
    const name = whole.slice(0, MAX_NAME_CHARACTERS)
    const found = candidates.map((candidate) => findMethod(name, candidate)).find(Boolean)
    const fallback = { loc: { file: first.file.path, line: first.line, column: 1 }, endLine: first.line }
    return { type: 'function', name, ...(found ?? fallback) }
  })
  return { key, files: [], sites }
}

/**
 * Returns the files to search: those on the stack, the page's own file, and the files that they import, such as mixins.
 */
async function candidatesFor(frames: Loc[], path: string | undefined, root: string): Promise<Candidate[]> {
  const candidates: Candidate[] = []
  function add(file: TextFile | undefined, line = 1): void {
    if (file && !BUILT.test(file.path) && !candidates.some((known) => known.file.path === file.path))
      candidates.push({ file, line })
  }
  const own = path ? await pageFile(path.replace(/^\//, ''), root) : undefined
  // A page may register through a helper that has methods of the same names, so search the page's file first.
  for (const { file, line } of frames
    .toSorted((a, b) => Number(b.file === own?.path) - Number(a.file === own?.path))
    .slice(0, MAX_FILES))
    add(await readInside(root, file), line)
  add(own)
  const imported = candidates.flatMap(({ file }) =>
    Array.from(file.text.matchAll(RELATIVE_IMPORT), ([, name = '']) =>
      posix.join(posix.dirname(file.path), name),
    ),
  )
  for (const stem of imported.slice(0, MAX_FILES))
    for (const ending of ['', '.ts', '.js', '/index.ts', '/index.js'])
      add(await readInside(root, stem + ending))
  return candidates
}

async function pageFile(path: string, root: string): Promise<TextFile | undefined> {
  const project = createProject(root)
  for (const folder of ['src/', ''])
    for (const extension of EXTENSIONS) {
      const file = await project.find(folder + path + extension, () => true)
      if (file && !BUILT.test(file.path) && `/${file.path}`.endsWith(`/${path}${extension}`)) return file
    }
  return undefined
}

/** Searches the text instead of parsing it, since the file may be TypeScript, JSX or a Vue component. */
function findMethod(
  name: string,
  { file, line }: Candidate,
): Pick<TracedSite, 'loc' | 'endLine'> | undefined {
  const key = name.replace(/^observer of /, '').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  const asKey = String.raw`(?<=(?:^|[{,])[ \t]{0,80}(?:async )?['"]?)${key}['"]?`
  const forms = [
    String.raw`${asKey} *(?:\([^()]*\)(?: *:[^{;\n]+)? *\{|[:=] *(?:async\b|function\b|(?:\([^()]*\)|[\w$]+) *=>))`,
    // Such as `onSearch: debounce(…)`. A data field may look the same, so this pattern is tried second.
    String.raw`${asKey} *[:=] *[\w$.]+\(`,
    String.raw`(?<=\b(?:function|const|let) )${key}\b`,
    // A property's `observer`, which is located at the property's definition.
    ...(key.length < name.length ? [String.raw`${asKey} *: *\{`] : []),
  ]
  const lines = file.text.split('\n')
  const offset = lines.slice(0, line - 1).join('\n').length
  const matches = forms.flatMap((form) => [...file.text.matchAll(new RegExp(form, 'gm'))])
  const match = matches.find(({ index }) => index >= offset) ?? matches[0]
  if (!match) return undefined
  const before = file.text.slice(0, match.index).split('\n')
  const loc = { file: file.path, line: before.length, column: (before.at(-1) as string).length + 1 }
  return { loc, endLine: lastLineOf(lines, loc.line) }
}

/** Estimates where a function ends: at the next line that is indented no more than its first line. */
function lastLineOf(lines: string[], line: number): number {
  const indentOf = (text = ''): number => text.search(/\S/)
  const indent = indentOf(lines[line - 1])
  const next = lines.findIndex((text, index) => index >= line && text.trim() && indentOf(text) <= indent)
  if (next < 0) return line
  return /^\s*[})]/.test(lines[next] as string) && indentOf(lines[next]) === indent ? next + 1 : next
}

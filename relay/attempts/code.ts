import { createHash } from 'node:crypto'
import { lstat, readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { withoutCard } from '../regions/app-json.ts'
import { copiedBy, cut, findRegions } from '../regions/regions.ts'
import type { CodeState } from './attempt.ts'
import { git } from './git.ts'

const MAX_FILE_BYTES = 2 * 1024 * 1024
const MAX_WALKED_FILES = 5000
const MAX_LISTED_FILES = 500
/** What a run leaves behind, or what describes the code, is no change to it. */
const NOT_CODE =
  /(^|\/)(node_modules|__pycache__|test-results|playwright-report|coverage|\.git)\/|\.(log|md|tmp)$|(^|\/)casefile[^/]*\.json$/
const NOT_LOADED_BY_A_PAGE = /(^|\/)(tests?|__tests__|e2e)\/|\.(test|spec)\.\w+$/

export function isCode(path: string): boolean {
  return !NOT_CODE.test(path)
}

/** Drops marked regions, `[tapline]` lines and all that `inject` adds, so that a probe does not pass for a fix. */
export function withoutProbes(text: string): string {
  if (!/LOG_SERVER_PROBE|tapline|agent log/.test(text)) return text
  if (copiedBy(text)) return ''
  const [mark = ''] = /^(?:\ufeff|\xef\xbb\xbf)/.exec(text) ?? []
  const code = withoutCard(text.slice(mark.length))
  return (mark + cut(code, findRegions(code).regions))
    .split(/(?<=\n)/)
    .filter((line) => !/["'`]\[tapline\] /.test(line))
    .join('')
}

function blobId(text: string): string {
  return createHash('sha1').update(`blob ${text.length}\0`).update(text, 'latin1').digest('hex')
}

/** Git's own id for the contents, so that committing a file does not change its hash. */
async function hashFile(
  file: string,
  committed: string | undefined,
  storesLf: boolean,
): Promise<string | undefined> {
  const stats = await lstat(file).catch(() => undefined)
  if (!stats?.isFile()) return undefined
  if (stats.size > MAX_FILE_BYTES) return `${stats.size}`
  const raw = await readFile(file, 'latin1').catch(() => '')
  const code = withoutProbes(raw)
  // A file that holds nothing but probes is no code.
  if (code.length === 0 && raw.length > 0) return undefined
  // Git may check out with CRLF what it stores with LF.
  const [asSaved, withLf] = [blobId(code), blobId(code.replaceAll('\r\n', '\n'))]
  const isConverted = storesLf && asSaved !== committed && !code.includes('\0')
  return isConverted || withLf === committed ? withLf : asSaved
}

async function walk(root: string): Promise<string[]> {
  const files: string[] = []
  for (const folders = ['']; folders.length > 0 && files.length < MAX_WALKED_FILES; ) {
    const folder = folders.shift() as string
    for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
      const path = folder + entry.name
      if (entry.isFile()) files.push(path)
      else if (entry.isDirectory() && !entry.name.startsWith('.') && isCode(`${path}/`))
        folders.push(`${path}/`)
    }
  }
  return files.slice(0, MAX_WALKED_FILES)
}

export async function readCodeState(root: string): Promise<CodeState> {
  const entries = (out: Buffer | undefined): string[] => out?.toString().split('\0').filter(Boolean) ?? []
  const [head, tree, status, autoCrlf] = await Promise.all([
    git(root, 'rev-parse', '--verify', '-q', 'HEAD'),
    git(root, 'ls-tree', '-r', '-z', 'HEAD'),
    git(root, 'status', '--porcelain', '-z', '--untracked-files=all', '--no-renames'),
    git(root, 'config', 'core.autocrlf'),
  ])
  const storesLf = /^(true|input)/i.test(autoCrlf?.toString() ?? '')
  const hashes = new Map(
    entries(tree).map((entry) => [entry.slice(entry.indexOf('\t') + 1), entry.split(/\s/, 3)[2]] as const),
  )
  const files: Record<string, string> = {}
  let listed = 0
  const touched = status ? entries(status).map((entry) => entry.slice(3)) : await walk(root)
  for (const path of touched.filter(isCode)) {
    const hash = await hashFile(join(root, path), hashes.get(path), storesLf)
    if (hash !== hashes.get(path) && listed++ < MAX_LISTED_FILES)
      files[path] = hash?.slice(0, 12) ?? 'deleted'
    hashes.set(path, hash)
  }

  const code = [...hashes].filter(([path, hash]) => hash && isCode(path)).sort(([a], [b]) => (a < b ? -1 : 1))
  const saved = await Promise.all(
    code
      .filter(([path]) => !NOT_LOADED_BY_A_PAGE.test(path))
      .map(([path]) =>
        lstat(join(root, path)).then(
          (stats) => stats.mtimeMs,
          () => 0,
        ),
      ),
  )
  const now = Date.now()
  return {
    hash: createHash('sha1').update(code.join('\n')).digest('hex').slice(0, 16),
    // A file dated in the future says nothing of when it was saved.
    changedAt: Math.floor(
      saved.reduce((latest, time) => (time > now + 1000 ? latest : Math.max(latest, time)), 0),
    ),
    head: head?.toString().trim(),
    files,
  }
}

import { createHash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { lstat, readFile, readlink } from 'node:fs/promises'
import { join, posix } from 'node:path'
import type { CodeState, FileState } from '../model/base/attempt-data.ts'
import { roleOf } from '../model/file-roles.ts'
import { type Baseline, type KnownFile, type KnownPlace, newBaseline } from './baseline.ts'
import { essentialLines } from './essence.ts'
import { changedFunctions, hasFunctions } from './functions.ts'
import { readCommitted } from './git.ts'
import { listCommitted, listPlace } from './places.ts'
import { decode } from './regions/encoding.ts'
import { splitIntoCases } from './test-cases.ts'

const MAX_TEXT_BYTES = 2 * 1024 * 1024
const MAX_LISTED_FILES = 500
const FILES_AT_ONCE = 64
/** A file can be saved twice within one tick of the file system's clock, so a stamp newer than this is not trusted. */
const SETTLED_MS = 2000
const KEPT_TEXT = { fileBytes: 200_000, allBytes: 2_000_000 }
const MAX_OUTLINED_FILES = 20
const DELETED = 'deleted'

const shortSha = (content: string | Buffer): string =>
  createHash('sha1').update(content).digest('hex').slice(0, 12)

/** A file that holds only probes and comments has no hash, as if it did not exist. */
function hashOf(path: string, bytes: Buffer | undefined): string | undefined {
  if (!bytes) return undefined
  // An empty file still gets a hash, because its existence can matter, as with __init__.py.
  const isText = bytes.length > 0 && bytes.length <= MAX_TEXT_BYTES && !isBinary(bytes)
  if (!isText) return shortSha(bytes)
  const lines = essentialLines(path, bytes)
  if (lines.length === 0) return undefined
  if (roleOf(path) !== 'test') return shortSha(lines.join('\n'))
  return splitIntoCases(lines)
    .map((one) => shortSha(one).slice(0, 6))
    .join('.')
}

function isBinary(bytes: Buffer): boolean {
  return bytes.includes(0) && !/^(fffe|feff)/.test(bytes.toString('hex', 0, 2))
}

async function hashLargeFile(file: string): Promise<string> {
  const hash = createHash('sha1')
  for await (const chunk of createReadStream(file)) hash.update(chunk)
  return hash.digest('hex').slice(0, 12)
}

/** Brings `known.latest` up to date, and reads the file only if it was saved since. */
async function refresh(root: string, path: string, known: KnownFile): Promise<void> {
  const file = join(root, path)
  const stats = await lstat(file).catch(() => undefined)
  if (!stats?.isFile() && !stats?.isSymbolicLink()) {
    if (known.latest?.stamp !== DELETED)
      known.latest = { stamp: DELETED, savedAt: await savedAtOfFolder(file) }
    known.edited = undefined
    return
  }
  const stamp = `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`
  if (stamp === known.latest?.stamp) return
  known.edited = undefined
  let hash: string | undefined
  if (stats.isSymbolicLink()) hash = hashOf(path, await readlink(file, 'buffer'))
  else if (stats.size > MAX_TEXT_BYTES) hash = await hashLargeFile(file).catch(() => undefined)
  else hash = hashOf(path, await readFile(file).catch(() => undefined))
  // Use ctime, because a file that is moved or unpacked keeps its old mtime.
  const savedAt = Math.floor(Math.min(stats.ctimeMs, Date.now()))
  known.latest = { stamp: Date.now() - savedAt > SETTLED_MS ? stamp : '', hash, savedAt }
}

async function savedAtOfFolder(file: string): Promise<number> {
  const stats = await lstat(join(file, '..')).catch(() => undefined)
  return Math.floor(Math.min(stats?.mtimeMs ?? Infinity, Date.now()))
}

function isOutlined(path: string): boolean {
  return hasFunctions(path) && roleOf(path) === 'source'
}

/** Keeps the original text of as many scripts as fit. For the others, an edit cannot be narrowed down to functions. */
async function keepFirstTexts(
  { files }: KnownPlace,
  paths: string[],
  read: (path: string, index: number) => Promise<Buffer | undefined> | Buffer | undefined,
): Promise<void> {
  let room = Object.values(files).reduce(
    (left, { firstText = '' }) => left - firstText.length,
    KEPT_TEXT.allBytes,
  )
  for (const [index, path] of paths.entries()) {
    if (room <= 0) return
    const known = files[path]
    const bytes = known?.first && isOutlined(path) ? await read(path, index) : undefined
    if (!known || !bytes || bytes.length > KEPT_TEXT.fileBytes) continue
    known.firstText = decode(bytes).text
    room -= bytes.length
  }
}

/** Does not follow a symbolic link, since it may lead out of the project. */
async function readSmallFile(file: string): Promise<Buffer | undefined> {
  const stats = await lstat(file).catch(() => undefined)
  return stats?.isFile() && stats.size <= KEPT_TEXT.fileBytes
    ? readFile(file).catch(() => undefined)
    : undefined
}

async function editedIn(root: string, path: string, known: KnownFile): Promise<KnownFile['edited']> {
  const was = known.first ? known.firstText : ''
  if (known.edited || was === undefined || known.latest?.stamp === DELETED) return known.edited
  const bytes = await readSmallFile(join(root, path))
  known.edited = bytes && changedFunctions(path, was, decode(bytes).text)
  return known.edited
}

interface PlaceReading {
  head?: string
  /** The files that may differ from `head`. */
  uncommitted: string[]
  repositories: string[]
}

/**
 * Updates the baseline's record of a place.
 * Returns undefined if git can no longer compare it with the baseline's commit.
 */
async function readPlace(root: string, place: string, baseline: Baseline): Promise<PlaceReading | undefined> {
  const { head, files: uncommitted, repositories } = await listPlace(root, place)
  const isFirstLook = !Object.hasOwn(baseline.places, place)
  const known: KnownPlace = (isFirstLook ? undefined : baseline.places[place]) ?? { head, files: {} }
  baseline.places[place] = known
  const committed = head === known.head ? [] : head && (await listCommitted(root, place, known.head))
  if (!committed && known.head) return undefined

  const unknown = [...new Set([...uncommitted, ...(committed || [])])].filter(
    (path) => !Object.hasOwn(known.files, path),
  )
  const originals = isFirstLook ? [] : await readOriginals(root, place, known, unknown)
  for (const [index, path] of unknown.entries()) known.files[path] = { first: hashOf(path, originals[index]) }

  const files = Object.entries(known.files)
  for (let start = 0; start < files.length; start += FILES_AT_ONCE)
    await Promise.all(
      files.slice(start, start + FILES_AT_ONCE).map(([path, file]) => refresh(root, path, file)),
    )
  if (isFirstLook) for (const [, file] of files) file.first = file.latest?.hash
  await keepFirstTexts(known, unknown, (path, index) =>
    isFirstLook ? readSmallFile(join(root, path)) : originals[index],
  )
  return { head, uncommitted, repositories }
}

function readOriginals(
  root: string,
  place: string,
  { head }: KnownPlace,
  paths: string[],
): Promise<(Buffer | undefined)[]> {
  if (!head || paths.length === 0) return Promise.resolve([])
  return readCommitted(
    join(root, place),
    head,
    paths.map((path) => posix.relative(`/${place}`, `/${path}`)),
  )
}

/**
 * Reads how the code differs from the baseline, and updates the baseline. `separate` lists the places to read besides
 * the project and the repositories inside it.
 */
export async function readCodeState(
  root: string,
  baseline: Baseline,
  separate: string[] = [],
): Promise<CodeState> {
  const changes = new Map<string, FileState>()
  const hashes = new Map<string, string>()
  const places = new Set(['', ...separate])
  let project: PlaceReading | undefined
  let changedAt = 0
  let outlined = 0
  for (const place of places) {
    const reading = await readPlace(root, place, baseline)
    // Start a new baseline. Its new id shows that earlier code states cannot be compared with later ones.
    if (!reading) return readCodeState(root, Object.assign(baseline, newBaseline()), separate)
    project ??= reading
    for (const repository of reading.repositories) places.add(repository)

    const known = baseline.places[place] as KnownPlace
    for (const [path, file] of Object.entries(known.files)) {
      const { first, latest } = file
      if (!latest || hashes.has(path)) continue
      const { hash = DELETED, savedAt } = latest
      const role = roleOf(path)
      hashes.set(path, hash)
      if (role === 'source') changedAt = Math.max(changedAt, savedAt)
      if (latest.hash === first) continue
      const edited = isOutlined(path) && outlined++ < MAX_OUTLINED_FILES && (await editedIn(root, path, file))
      changes.set(path, {
        hash,
        savedAt,
        isNew: !first || undefined,
        was: role === 'test' ? first : undefined,
        ...edited,
      })
    }
  }

  const code = [...changes]
    .filter(([path]) => roleOf(path) !== 'prose')
    .map(([path, { hash }]) => `${hash} ${path}`)
  const uncommitted = project?.head ? project.uncommitted.slice(0, MAX_LISTED_FILES) : []
  return {
    hash: shortSha([baseline.id, ...code.sort()].join('\n')),
    changedAt,
    head: project?.head,
    files: Object.fromEntries(uncommitted.map((path) => [path, hashes.get(path) ?? DELETED])),
    baseline: baseline.id,
    changes: Object.fromEntries(changes),
    places: separate.length > 0 ? separate : undefined,
  }
}

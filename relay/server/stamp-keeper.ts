import { createHash } from 'node:crypto'
import { type Dirent, type FSWatcher, readdirSync, readFileSync, statSync } from 'node:fs'
import { join, posix } from 'node:path'
import { errorMessage } from '../errors.ts'
import type { Attempt } from '../model/attempt.ts'
import type { Loaded } from '../model/base/loaded-data.ts'
import { isOutsideBuilds, isStampedFile, stampOf } from '../model/mini-program-build.ts'
import { answeringPhone } from '../model/phone.ts'
import type { State } from '../model/state.ts'
import { readStamp, renewStamp, STAMPED_NOTE, stampedProgramOf } from '../project/stamp.ts'
import { tryWatch } from '../store/follow.ts'
import { runFolder } from '../store/run-file.ts'
import type { Writer } from '../store/writer.ts'
import { warn } from '../warn.ts'

/** A watcher can fail or miss an edit, as on a network drive. */
const RESCAN_MS = 5000
/** An editor may save a file in several steps. */
const SETTLE_MS = 20
const MAX_FILES = 10_000
const MAX_EDITED = 100
/** An edit that is noticed later than this may already be in a build that has the previous stamp. */
const PROMPT_MS = 500

interface Seen {
  /** The file's size and ctime. */
  stats?: string
  hash?: string
  /** When the file's content last changed. */
  savedAt: number
  wasPrompt: boolean
}

export interface StampKeeper {
  /** When the content of one of the mini program's files last changed. */
  savedAt(file: string): number | undefined
  /** Lists the files that were edited after the build that ran in a person's attempt. */
  loadedIn(attempt: Attempt, state: State): Loaded | undefined
  close(): void
}

/** Renews the stamp of the mini program that `inject` named, whenever one of its files changes. */
export function keepStamp({ recording }: Writer, root: string): StampKeeper {
  const files = new Map<string, Seen>()
  const watchers = new Map<string, FSWatcher | undefined>()
  let source: string | undefined
  /** The last change to any folder before watching began. A file may have been deleted or moved at that time. */
  let unwatchedAt: number | undefined
  let scannedAt = 0
  let due: NodeJS.Timeout | undefined

  function scanSoon(): void {
    due ??= setTimeout(() => {
      due = undefined
      scan()
    }, SETTLE_MS)
  }

  function watchOnly(folders: string[]): void {
    const wanted = new Set(folders)
    for (const [folder, watcher] of watchers) {
      if (wanted.has(folder)) continue
      watcher?.close()
      watchers.delete(folder)
    }
    for (const folder of folders)
      if (!watchers.has(folder)) watchers.set(folder, tryWatch(join(root, folder), scanSoon))
  }

  /**
   * Compare content only: a build may rewrite an identical `pages.json`,
   * and a new stamp would then trigger another build.
   */
  function look(file: string): void {
    const before = files.get(file)
    const found = statSync(join(root, file), { throwIfNoEntry: false })
    const stats = found && `${found.size} ${found.ctimeMs}`
    if (before && before.stats === stats) return
    const bytes = found && readFileSync(join(root, file))
    // Saving a file truncates it first, so a file that has just become empty is checked again shortly.
    if (before && bytes?.length === 0 && Math.abs(Date.now() - (found?.ctimeMs ?? 0)) < PROMPT_MS / 2) {
      scanSoon()
      return
    }
    const hash = bytes && createHash('sha1').update(bytes).digest('hex')
    const writtenAt = Math.floor(Math.min(found?.ctimeMs ?? Infinity, Date.now()))
    // A file inside a folder that was moved keeps its old time.
    const wasMoved = writtenAt < scannedAt - PROMPT_MS
    const savedAt = wasMoved ? Date.now() : writtenAt
    const wasPrompt = !!found && Date.now() - writtenAt < PROMPT_MS
    files.set(
      file,
      before && before.hash === hash ? { ...before, stats } : { stats, hash, savedAt, wasPrompt },
    )
  }

  /** Brings the stamp up to date. Returns the mini program, or undefined if it has no stamp or the scan failed. */
  function scan(): ReturnType<typeof stampedProgramOf> {
    const program = stampedProgramOf(recording)
    const stamp = program && readStamp(root, program.file)
    if (program?.source !== source) {
      files.clear()
      unwatchedAt = undefined
      scannedAt = 0
    }
    source = program?.source
    if (!program || stamp === undefined) {
      watchOnly([])
      return undefined
    }
    try {
      const beganAt = Date.now()
      const listed = listSource(root, program.source)
      unwatchedAt ??= Math.min(
        beganAt,
        Math.max(...listed.folders.map((one) => Math.floor(statSync(join(root, one)).mtimeMs))),
      )
      watchOnly(listed.folders)
      for (const file of new Set([...files.keys(), ...listed.files])) look(file)
      scannedAt = beganAt
      if (unwatchedAt > stamp || [...files.values()].some(({ savedAt }) => savedAt > stamp))
        renewStamp(root, program.file)
      return program
    } catch (error) {
      warn('Could not renew the mini program’s stamp', errorMessage(error))
      return undefined
    }
  }

  const noteWatcher = tryWatch(runFolder(recording), (name) => name === STAMPED_NOTE && scanSoon())
  const timer = setInterval(scan, RESCAN_MS).unref()
  scanSoon()

  return {
    savedAt(file) {
      if (files.has(file)) look(file)
      return files.get(file)?.savedAt
    },
    loadedIn(attempt, state) {
      const { id: device = '', info } = answeringPhone(attempt, state) ?? {}
      const stamp = stampOf(info)
      const program = stamp === undefined ? undefined : scan()
      if (stamp === undefined || !program) return undefined
      const edits = [...files]
        .filter(([, { savedAt }]) => savedAt > stamp)
        .map(([file, { savedAt, wasPrompt }]) => ({ file, savedAt, wasPrompt }))
      for (const file of Object.keys(attempt.code?.changes ?? {})) {
        const isUnseen = isStampedFile(file, program.source) && !edits.some((edit) => edit.file === file)
        if (isUnseen && unwatchedAt && unwatchedAt > stamp)
          edits.push({ file, savedAt: unwatchedAt, wasPrompt: false })
      }
      if (edits.length > MAX_EDITED) return undefined
      const build = { source: program.source, isBuilt: program.isBuilt, edits }
      return { device, pages: [], unloaded: [], build }
    },
    close() {
      clearInterval(timer)
      clearTimeout(due)
      noteWatcher?.close()
      watchOnly([])
    },
  }
}

function listSource(root: string, source: string): { folders: string[]; files: string[] } {
  const folders = [source]
  const files: string[] = []
  for (const folder of folders) {
    for (const entry of entriesOf(join(root, folder))) {
      const path = posix.join(folder, entry.name)
      if (entry.isDirectory() && !isOutsideBuilds(`${path}/`, source)) folders.push(path)
      else if (entry.isFile() && isStampedFile(path, source)) files.push(path)
    }
    if (files.length > MAX_FILES) throw new Error(`${source} has over ${MAX_FILES} files`)
  }
  return { folders, files }
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch {
    return []
  }
}

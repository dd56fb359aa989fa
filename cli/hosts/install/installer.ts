import { isUtf8 } from 'node:buffer'
import { createHash } from 'node:crypto'
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { errorCode, errorMessage } from '../../../relay/errors.ts'
import { makePrivateFolder, readJson, writeAtomically } from '../../../relay/store/files.ts'
import { homes, writableHome } from '../../../relay/store/home.ts'
import type { ConfigFormat, ServerEntry } from './config.ts'
import type { Host } from './hosts.ts'
import { jsonConfig } from './json-config.ts'
import { tomlConfig } from './toml-config.ts'

export interface InstallStep {
  path: string
  action: 'created' | 'updated' | 'unchanged' | 'removed' | 'left'
  /** Why the path was left alone. */
  reason?: string
}

/** What was added, so that exactly that can be updated or removed. */
interface Receipt {
  /** The files that Tapline wrote whole, each with its hash, grouped by the skill or extension that they belong to. */
  bundles: Record<string, { hosts: Host[]; files: Record<string, string> }>
  configs: Record<string, { host: Host; isOurFile: boolean; isOurSection: boolean }>
  folders: string[]
}

const hashOf = (contents: string | Buffer): string =>
  createHash('sha256').update(contents).digest('hex').slice(0, 24)
const formatOf = (path: string): ConfigFormat => (path.endsWith('.toml') ? tomlConfig : jsonConfig)

function readConfig(path: string): string | undefined {
  if (!existsSync(path)) return undefined
  const bytes = readFileSync(path)
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not saved as UTF-8')
  return bytes.toString()
}

/** The one line of a skill or an extension that names where Tapline is, and so differs between computers. */
const OWN_PATH_LINE =
  /^(?:Wherever this skill says .*tapline\.cjs.*|export \{ default \} from "file:.*\/dist\/pi\.js")$/m

const isOurServer = (server: unknown): boolean => JSON.stringify(server ?? null).includes('tapline.cjs')
const portable = (text: string): string => text.replaceAll('\r\n', '\n').replace(OWN_PATH_LINE, '')

/** The hashes of every file that any version of Tapline installed on this computer. */
function installedHashes(): string[] {
  return homes()
    .map((home) => join(home, 'installs'))
    .flatMap((folder) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []))
    .flatMap((file) => Object.values(readJson<Receipt>(file)?.bundles ?? {}))
    .flatMap(({ files }) => Object.values(files))
}

export type Installer = ReturnType<typeof createInstaller>

/** Makes and undoes the changes under `base`, a project or the user's home. With `isPreview` it only lists them. */
export function createInstaller(base: string, isPreview: boolean) {
  const receiptIn = (home: string): string => join(home, 'installs', `${hashOf(base)}.json`)
  const saved = homes()
    .map((home) => readJson<Receipt>(receiptIn(home)))
    .find((found) => found?.bundles)
  const receipt = saved ?? { bundles: {}, configs: {}, folders: [] }
  const onRecord = new Set(Object.keys(receipt.bundles))
  const changes = new Map<string, InstallStep>()
  // No file is changed unless the change can also be recorded, for a later uninstall.
  const receiptFile = isPreview ? undefined : receiptIn(writableHome())

  function attempt(path: string, work: () => InstallStep['action']): void {
    try {
      const action = work()
      if (!changes.has(path)) changes.set(path, { path, action })
    } catch (error) {
      changes.set(path, {
        path,
        action: 'left',
        reason: errorCode(error) ?? errorMessage(error).split('\n', 1)[0],
      })
    }
  }

  function write(path: string, contents: string): void {
    if (isPreview) return
    for (let folder = dirname(path); !existsSync(folder); folder = dirname(folder))
      receipt.folders.push(folder)
    mkdirSync(dirname(path), { recursive: true })
    // A config file is often a symbolic link into someone's dotfiles, so write through the link.
    const exists = existsSync(path)
    const real = exists ? realpathSync(path) : path
    const mode = exists ? statSync(path).mode : undefined
    writeAtomically(real, contents, mode ?? 0o666)
    if (mode !== undefined) chmodSync(real, mode)
  }

  /** Throws unless each file is missing, unchanged since it was installed, or the same as the version to be installed. */
  function checkUnedited(path: string, wanted: Record<string, string>): void {
    const known = receipt.bundles[path]?.files
    for (const file of Object.keys({ ...known, ...wanted }).filter((one) => existsSync(one))) {
      if ([known?.[file], hashOf(wanted[file] ?? '')].includes(hashOf(readFileSync(file)))) continue
      throw new Error(known ? `${file} has been edited` : 'something else of this name is there')
    }
  }

  function adoptFolders(file: string): void {
    for (let folder = dirname(file); folder.length > base.length; folder = dirname(folder))
      receipt.folders.push(folder)
  }

  return {
    /**
     * Adds a skill or extension that is clearly Tapline's to the receipt.
     * A file whose contents differ counts as edited.
     */
    adoptBundle(host: Host, path: string, files: Record<string, string>): boolean {
      if (onRecord.has(path)) return true
      const present = Object.keys(files).filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
      if (!present.some((file) => OWN_PATH_LINE.test(readFileSync(file, 'utf8')))) return false
      const installed = installedHashes()
      const hashes = present.map((file) => {
        const found = readFileSync(file, 'utf8')
        const wanted = files[file] as string
        const isUnedited = installed.includes(hashOf(found)) || portable(found) === portable(wanted)
        return [file, hashOf(isUnedited ? found : wanted)]
      })
      const hosts = [...(receipt.bundles[path]?.hosts ?? []), host]
      receipt.bundles[path] = { hosts, files: Object.fromEntries(hashes) }
      for (const file of present) adoptFolders(file)
      return true
    },

    adoptServer(host: Host, path: string): boolean {
      if (receipt.configs[path]) return true
      try {
        if (!isOurServer(formatOf(path).read(readConfig(path) ?? '').server)) return false
      } catch {
        return false // A config that cannot be read shows nothing of ours.
      }
      receipt.configs[path] = { host, isOurFile: true, isOurSection: true }
      adoptFolders(path)
      return true
    },

    addBundle: (host: Host, path: string, files: Record<string, string>) =>
      attempt(path, () => {
        checkUnedited(path, files)
        const known = receipt.bundles[path]
        const existed = existsSync(path)
        const stale = Object.keys(files).filter(
          (file) => !existsSync(file) || readFileSync(file, 'utf8') !== files[file],
        )
        for (const file of stale) write(file, files[file] as string)
        for (const file of Object.keys(known?.files ?? {}))
          if (!(file in files) && !isPreview) rmSync(file, { force: true })
        const hashes = Object.entries(files).map(([file, contents]) => [file, hashOf(contents)])
        receipt.bundles[path] = {
          hosts: [...new Set([...(known?.hosts ?? []), host])],
          files: Object.fromEntries(hashes),
        }
        if (!existed) return 'created'
        return stale.length > 0 ? 'updated' : 'unchanged'
      }),

    addServer: (host: Host, path: string, server: ServerEntry) =>
      attempt(path, () => {
        const format = formatOf(path)
        const text = readConfig(path)
        const start = text?.trim() ? text : format.empty
        const found = format.read(start)
        if (found.server && !receipt.configs[path] && !isOurServer(found.server))
          throw new Error('it has a server named tapline already')
        const next = format.add(start, server)
        if (next !== text) write(path, next)
        receipt.configs[path] ??= { host, isOurFile: text === undefined, isOurSection: !found.hasSection }
        if (text === undefined) return 'created'
        return next === text ? 'unchanged' : 'updated'
      }),

    remove(hosts: readonly Host[]): void {
      for (const [path, bundle] of Object.entries(receipt.bundles)) {
        const remaining = bundle.hosts.filter((host) => !hosts.includes(host))
        // Several hosts read one skills folder.
        if (remaining.length > 0) bundle.hosts = remaining
        else {
          attempt(path, () => {
            checkUnedited(path, {})
            if (!isPreview) for (const file of Object.keys(bundle.files)) rmSync(file, { force: true })
            delete receipt.bundles[path]
            return 'removed'
          })
        }
      }
      for (const [path, { host, isOurFile, isOurSection }] of Object.entries(receipt.configs)) {
        if (!hosts.includes(host)) continue
        attempt(path, () => {
          const format = formatOf(path)
          const text = readConfig(path)
          const next = text && format.remove(text, isOurSection)
          const isSpent = isOurFile && next?.replace(/\s/g, '') === format.empty.trim()
          if (isSpent && !isPreview) rmSync(path)
          else if (next !== undefined && next !== text) write(path, next)
          delete receipt.configs[path]
          if (isSpent) return 'removed'
          return next === text ? 'unchanged' : 'updated'
        })
      }
    },

    finish(): InstallStep[] {
      if (!receiptFile) return [...changes.values()]
      const deepestFirst = [...new Set(receipt.folders)].sort((a, b) => b.length - a.length)
      for (const folder of deepestFirst)
        if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder)
      receipt.folders = deepestFirst.filter((folder) => existsSync(folder))
      makePrivateFolder(dirname(receiptFile))
      writeAtomically(receiptFile, JSON.stringify(receipt))
      return [...changes.values()]
    },
  }
}

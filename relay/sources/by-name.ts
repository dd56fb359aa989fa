/** Finds the source line of a mini program's event whose stack cannot be mapped, if only one line can have caused it. */
import { statSync } from 'node:fs'
import { join, posix } from 'node:path'
import type { Loc, Located } from '../model/base/envelope.ts'
import { isOutsideBuilds, stampOf } from '../model/mini-program-build.ts'
import { listed } from '../plain.ts'
import { COPY_FOLDER } from '../project/regions/regions.ts'
import { readStamp, stampText } from '../project/stamp.ts'
import { listByName, readInside, type TextFile } from './files.ts'
import { findApps, isOfEarlierBuild, type Launch, LIBRARY, RUNTIME } from './mini-program.ts'
import { appScriptAt } from './mini-program-frames.ts'
import { isForeignPath, splitLines } from './script.ts'
import { decodePath } from './source-name.ts'
import type { StackFrame } from './stack.ts'
import { findWritten, type Sought, type Written } from './written-calls.ts'

/** The code of one build. */
interface Code {
  folder: string
  /** The copied file that holds the build's stamp. */
  copy: string
  own: TextFile[]
  /** The library files of a native project. */
  libraries: TextFile[]
  /** The output of uni-app or Taro, with paths relative to the app. Empty if that build is no longer on disk. */
  built?: TextFile[]
}

type Place = Written & { file: TextFile }
type SavedAt = (file: string) => number | undefined

const SCRIPT = /(?<!\.d)\.(?:[cm]?[jt]sx?|n?vue)$/
const HOSTS: Record<string, string[]> = { wechat: ['wx'], alipay: ['my'], douyin: ['tt', 'wx'] }
const FRAMEWORKS = ['uni', 'Taro']
/** Outside WeChat, the frameworks rename many calls. Only for these is the name in the source known: `requestPayment`. */
const PAYMENTS = ['tradePay', 'pay']
const MAX_KEPT = 500

export function createNameFinder(root: string, savedAt?: SavedAt) {
  let latest: { key: string; code: Promise<Code | undefined>; found: Map<string, Place[]> } | undefined

  /** `located` is the result of mapping the stack. It is returned unchanged if the search finds nothing. */
  return async (sought: Sought, frames: StackFrame[], launch: Launch, located: Located): Promise<Located> => {
    const stamp = stampOf(launch.info)
    const platform = String(launch.info?.platform)
    if (!stamp || isOfEarlierBuild(launch)) return located
    const key = `${platform} ${stamp}`
    if (latest?.key !== key)
      latest = {
        key,
        code: readCode(root, stamp, platform, savedAt).catch(() => undefined),
        found: new Map(),
      }
    const { found } = latest
    const code = await latest.code
    if (!code || readStamp(root, code.copy) !== stamp) return located

    const isRenamed = !!code.built && platform !== 'wechat' && 'apis' in sought && sought.key === undefined
    const isPayment = isRenamed && PAYMENTS.includes(sought.apis[0] ?? '')
    const inSource = isPayment ? { ...sought, apis: [...sought.apis, 'requestPayment'] } : sought
    const name = JSON.stringify(inSource)
    if (found.size > MAX_KEPT) found.clear()
    const all = found.get(name) ?? placesOf(inSource, code, platform)
    found.set(name, all)

    const caller = code.built ? undefined : callerOf(frames, code)
    const hasHandover = all.some(({ as }) => as === 'handover')
    const places = all.filter(({ as, file }) => {
      if (as === 'call' || as === 'possible') return !caller || file === caller
      return as === 'alias' || (as === 'mention' && hasHandover)
    })
    const calls = places.filter(({ as, file }) => as === 'call' && code.own.includes(file))
    const [only] = calls
    if (!only) return located
    if (places.length === 1 && (!isRenamed || isPayment) && !hasMoreInBuild(inSource, code))
      return { loc: locOf(only), byName: true }
    const candidates = listed(calls.map(locOf).map(({ file, line }) => `${file}:${line}`))
    const doubt = places.length === calls.length && calls.length > 1 ? '' : ' Other code may do the same.'
    return { ...located, unmapped: `It is written at ${candidates}.${doubt} ${located.unmapped}` }
  }
}

function placesOf(sought: Sought, { own, libraries, built }: Code, platform: string): Place[] {
  const hosts = [...(HOSTS[platform] ?? []), ...(built ? ['wx', ...FRAMEWORKS] : [])]
  const names = 'probe' in sought ? ['tapline', sought.probe] : sought.apis.map(lastName)
  const mayPassHost = new RegExp(`\\b(?:${hosts.join('|')})\\b(?!\\.(?!cloud|ap\\b)\\w)`)
  const files = 'probe' in sought ? own : [...own, ...libraries]
  return files
    .filter(({ text }) => names.some((name) => text.includes(name)) || mayPassHost.test(text))
    .flatMap((file) => findWritten(file.path, file.text, sought, hosts).map((one) => ({ ...one, file })))
}

const lastName = (api: string): string => api.slice(api.lastIndexOf('.') + 1)

/** Whether the build may hold more matches than the source, since it also includes packages and files from elsewhere. */
function hasMoreInBuild(sought: Sought, { own, built }: Code): boolean {
  if (!built || 'probe' in sought) return false
  const { apis, key } = sought
  const texts =
    key === undefined
      ? apis.map((api) => `.${lastName(api)}`)
      : ['"', "'", '`'].map((quote) => quote + key + quote)
  const countIn = (files: TextFile[]): number =>
    files.flatMap(({ text }) =>
      texts.flatMap((one) =>
        text
          .split(one)
          .slice(1)
          .filter((after) => !/^[\w$]/.test(after)),
      ),
    ).length
  return (
    built.length === 0 ||
    countIn(built.filter(({ path }) => RUNTIME.test(path))) > 0 ||
    countIn(built) > countIn(own)
  )
}

/** The app's file that called the host directly, not through a library. */
function callerOf(frames: StackFrame[], { folder, own }: Code): TextFile | undefined {
  const script = frames
    .filter(({ url }) => !url.includes(`${COPY_FOLDER}/`))
    .map(({ url }) => appScriptAt(url, true))
    .find((one) => one !== 'foreign')
  if (typeof script !== 'object') return undefined
  const file = posix.join(folder, decodePath(script.path))
  return own.find(({ path }) => path.replace(/\.ts$/, '.js') === file)
}

function locOf({ file, offset }: Place): Loc {
  const lines = splitLines(file.text.slice(0, offset))
  return { file: file.path, line: lines.length, column: (lines.at(-1) ?? '').length + 1 }
}

/** Returns undefined unless the source on disk is the source that the build with this stamp was made from. */
async function readCode(
  root: string,
  stamp: number,
  platform: string,
  savedAt?: SavedAt,
): Promise<Code | undefined> {
  const byName = await listByName(root)
  const copy = byName
    .get('start.js')
    ?.find((path) => posix.basename(posix.dirname(path)) === COPY_FOLDER && readStamp(root, path) === stamp)
  if (!copy || isOutsideBuilds(`${posix.join(copy, '../..')}/`, '.')) return undefined
  const apps = await findApps(root, platform)
  const above = posix.join(copy, '../..')
  const isNative = apps.some(({ folder, isBuilt }) => folder === above && !isBuilt)
  const folder = !isNative && posix.basename(above) === 'components' ? posix.dirname(above) : above

  const all = new Set([...byName.values()].flat())
  const paths = [...all].filter(
    (path) => SCRIPT.test(path) && !isOutsideBuilds(path, folder) && !all.has(path.replace(/\.js$|$/, '.ts')),
  )
  const files = await readAll(root, paths)
  const changedAt = (path: string): number =>
    savedAt?.(path) ?? Math.floor(statSync(join(root, path)).ctimeMs)
  if (paths.some((path) => changedAt(path) > stamp)) return undefined
  const isLibrary = ({ path }: TextFile): boolean => LIBRARY.test(path) || isForeignPath(path)
  const code = {
    folder,
    copy,
    own: files.filter((file) => !isLibrary(file)),
    libraries: files.filter(isLibrary),
  }
  // Only Alipay loads packages straight from node_modules.
  if (isNative && platform === 'alipay') code.libraries.push(...(await readPackages(join(root, folder))))
  if (isNative) return code

  for (const app of apps.filter(({ isBuilt }) => isBuilt)) {
    const built = await readScripts(join(root, app.folder))
    if (built.some(({ text }) => text.includes(stampText(stamp))))
      return { ...code, built: built.filter(({ path }) => !path.includes(`${COPY_FOLDER}/`)) }
  }
  return { ...code, built: [] }
}

/** Reads the scripts of the direct and indirect dependencies of the package in `folder`. */
async function readPackages(folder: string): Promise<TextFile[]> {
  const folders = new Set([folder])
  for (const one of folders) {
    const { dependencies = {} } = JSON.parse((await readInside(one, 'package.json'))?.text ?? '{}')
    for (const name of Object.keys(dependencies)) folders.add(join(folder, 'node_modules', name))
  }
  return (await Promise.all([...folders].slice(1).map(readScripts))).flat()
}

async function readScripts(folder: string): Promise<TextFile[]> {
  const paths = [...(await listByName(folder)).values()].flat()
  return readAll(
    folder,
    paths.filter((path) => SCRIPT.test(path)),
  )
}

/** Reads one file at a time, since a large project has more files than can be open at once. */
async function readAll(folder: string, paths: string[]): Promise<TextFile[]> {
  const files: TextFile[] = []
  for (const path of paths) {
    const file = await readInside(folder, path)
    if (file) files.push(file)
  }
  return files
}

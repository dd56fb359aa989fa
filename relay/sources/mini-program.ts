/** Finds the source of a mini program's script, but only when it is certain that the phone ran the file that is on disk. */
import { existsSync, statSync } from 'node:fs'
import { join, posix } from 'node:path'
import type { DeviceInfo } from '../../probes/core/wire.ts'
import { stampOf } from '../model/mini-program-build.ts'
import { COPY_FOLDER } from '../project/regions/regions.ts'
import { stampText } from '../project/stamp.ts'
import { listByName, type Project, readInside } from './files.ts'
import { type AppScript, appScriptAt } from './mini-program-frames.ts'
import { type AppScriptFinder, findMap, throughMap } from './mini-program-maps.ts'
import { isMinified, plainScript } from './plain-script.ts'
import { splitLines } from './script.ts'
import { decodePath } from './source-name.ts'
import { parseStack } from './stack.ts'

/** One start of a mini program. */
export interface Launch {
  loadedAt: number
  info?: DeviceInfo
}

/** A folder that an IDE can open. */
interface App {
  folder: string
  /** The folder is the build output of uni-app or Taro. */
  isBuilt: boolean
}

const MAX_KEPT = 300
/** WeChat's IDE does not compile files larger than this, so such a file does not show whether the others were compiled. */
const MAX_COMPILED_CHARACTERS = 500 * 1024
const STYLES: Record<string, RegExp> = { wechat: /\.wxml$/, alipay: /\.axml$/, douyin: /\.ttml$/ }
export const RUNTIME =
  /^(?:common\/(?:vendor|runtime)|taro|vendors|runtime|comp|custom-wrapper)\.js$|^prebundle\//
export const LIBRARY = /(?:^|\/)(?:miniprogram_npm|@babel|@swc|__plugin__)\//
const NO_COMPILING = 'For lines, switch off the IDE’s compiling to ES5 and its minifying.'
const NO_MAP =
  "the build has no source map. In uni-app, add the Vite plugin { name: 'maps', config: () => ({ build: { sourcemap: true } }) } after uni(). In Taro, build with --watch."

const unmapped = (why: string): AppScriptFinder => ({ find: () => ({ why }) })
const FOREIGN: AppScriptFinder = { find: () => 'foreign' }

/** `savedAt` gives when a file's content last changed, which can be more accurate than the file's time on disk. */
export function createMiniProgramScripts(project: Project, savedAt?: (file: string) => number | undefined) {
  const { root } = project
  const scripts = new Map<string, AppScriptFinder | Promise<void>>()
  let apps: { key: string; found: Promise<App[]> } | undefined

  async function read(path: string, launch: Launch, key: string): Promise<AppScriptFinder> {
    if (apps?.key !== key) apps = { key, found: findApps(root, launch.info?.platform) }
    const stamp = stampOf(launch.info)
    const holding = (await apps.found).filter(({ folder }) => hasScript(join(root, folder, path)))
    const ran = await appsThatRan(root, holding, launch)
    const [app, other] = ran.length > 0 ? ran : holding
    if (!app) return unmapped(`No mini program in this project has ${path}.`)

    const file = posix.join(app.folder, path)
    const script = await readInside(root, file)
    const map = script && (await findMap(root, app.folder, path, script))
    const isRuntime = app.isBuilt && RUNTIME.test(path)
    if (isRuntime && (!map || path !== 'common/vendor.js')) return FOREIGN
    const typed = file.replace(/\.js$/, '.ts')
    if (!script || (!map && existsSync(join(root, typed))))
      return unmapped(`It is in ${typed}, which was compiled with no source map on disk.`)

    const inFile = (why: string): AppScriptFinder => unmapped(`It is in ${other ? path : file}, but ${why}`)
    const changedAt = savedAt?.(file) ?? Math.floor(statSync(join(root, file)).ctimeMs)
    if (isOfEarlierBuild(launch)) return inFile('it happened in an earlier build.')
    if (changedAt > (app.isBuilt ? launch.loadedAt : (stamp ?? launch.loadedAt)))
      return inFile('that file has changed since the phone’s build. Preview again.')
    if (ran.length === 0) {
      const isCurrent = !app.isBuilt || (await hasStamp(root, app, launch))
      return inFile(
        isCurrent
          ? `the IDE compiled that file, which moves its lines. ${NO_COMPILING}`
          : 'the app has been built again since the phone’s build. Preview again.',
      )
    }
    if (other) return inFile(`${app.folder} and ${other.folder} both have that file.`)
    if (app.isBuilt && !map) return inFile(NO_MAP)

    const lines = splitLines(script.text)
    const found = map
      ? await throughMap(map, lines, project, { isBuilt: app.isBuilt, isRuntime })
      : plainScript(script.text, script.path, script)
    return {
      find(line, column, fn) {
        if (!map && isMinified(lines[line - 1] ?? '')) return { why: `It is in ${file}, which is minified.` }
        if (!startsToken(lines[line - 1] ?? '', column))
          return { why: `It is in ${file}, but that position does not fit the file on disk.` }
        const frame = found.find(line, column, fn?.replace(/^\w+\./, ''))
        // A library's chunk may hold some of the app's code too, but its map covers all of the app's code.
        return frame === 'unknown' && isRuntime ? 'foreign' : frame
      },
    }
  }

  /** Returns the script, or a promise. Call again once that promise resolves. */
  return (script: AppScript, launch: Launch): AppScriptFinder | Promise<void> => {
    if (script === 'bundle')
      return unmapped('The host joined the app’s files into one, and its map is not on this computer.')
    const path = posix.normalize(decodePath(script.path))
    if (LIBRARY.test(path)) return FOREIGN
    // Round `loadedAt`, because the estimate of a phone's clock varies a little from one message to the next.
    const { info, loadedAt } = launch
    const launchKey = JSON.stringify([info?.platform, info?.stamp, info?.mark, Math.round(loadedAt / 1000)])
    const key = `${launchKey} ${path}`
    const known = scripts.get(key)
    if (known) return known
    const reading = read(path, launch, launchKey)
      .catch(() => unmapped(`It is in ${path}, but that file or its source map could not be read.`))
      .then((found) => void scripts.set(key, found))
    scripts.set(key, reading)
    if (scripts.size > MAX_KEPT) scripts.delete(scripts.keys().next().value ?? '')
    return reading
  }
}

/** An earlier launch's last events may be sent by a newer build, whose stamp does not describe that launch's code. */
export function isOfEarlierBuild({ info, loadedAt }: Launch): boolean {
  return (stampOf(info) ?? 0) > loadedAt + 1000
}

function hasScript(file: string): boolean {
  return existsSync(file) || existsSync(file.replace(/\.js$/, '.ts'))
}

/** Finds the project's mini programs whose templates are in the platform's dialect. */
export async function findApps(root: string, platform = ''): Promise<App[]> {
  const byName = await listByName(root)
  const templates = [...byName].flatMap(([name, paths]) => (STYLES[platform]?.test(name) ? paths : []))
  return (byName.get('app.json') ?? [])
    .map((path) => posix.dirname(path))
    .filter((folder) => hasScript(join(root, folder, 'app.js')))
    .filter(
      (folder) =>
        !STYLES[platform] || templates.some((path) => folder === '.' || path.startsWith(`${folder}/`)),
    )
    .map((folder) => ({
      folder,
      isBuilt: ['common/vendor.js', 'taro.js'].some((name) => existsSync(join(root, folder, name))),
    }))
}

/** The mark is the stack of a `new Error()` beside the stamp. Returns its frame, and the text of its file in this app. */
async function markIn(root: string, { folder }: App, { info }: Launch) {
  const [frame] = parseStack(String(info?.mark ?? ''))
  const script = frame && appScriptAt(frame.url, true)
  const file =
    typeof script === 'object' ? await readInside(root, posix.join(folder, script.path)) : undefined
  return frame && file && { frame, text: file.text }
}

async function hasStamp(root: string, app: App, launch: Launch): Promise<boolean> {
  const mark = await markIn(root, app, launch)
  return !!mark?.text.includes(stampText(stampOf(launch.info) ?? 0))
}

/**
 * The apps whose files the host ran unchanged. If the mark's position does not match the file on disk, the IDE compiled
 * the files. Without a mark, only the IDE's settings can show that.
 */
async function appsThatRan(root: string, apps: App[], launch: Launch): Promise<App[]> {
  async function didRun(app: App): Promise<boolean> {
    if (!launch.info?.mark) return !(await isSetToCompile(root, app))
    const mark = await markIn(root, app, launch)
    if (!mark || (app.isBuilt && !(await hasStamp(root, app, launch)))) return false
    const { line, column } = mark.frame
    const text = splitLines(mark.text)[line - 1] ?? ''
    // V8 points at the start of a call, and JavaScriptCore at its bracket.
    const isInPlace = /^(?:new )?Error\b/.test(text.slice(column - 1)) || text.endsWith('Error', column - 1)
    return isInPlace && (mark.text.length < MAX_COMPILED_CHARACTERS || !(await isSetToCompile(root, app)))
  }
  const ran = await Promise.all(apps.map(didRun))
  const found = apps.filter((_app, index) => ran[index])
  const injected = found.filter(({ folder }) => existsSync(join(root, folder, COPY_FOLDER)))
  return injected.length > 0 && !launch.info?.mark ? injected : found
}

/** The IDE's project file may be in a folder above the app's root. */
async function isSetToCompile(root: string, { folder }: App): Promise<boolean> {
  const config = await readInside(root, posix.join(folder, 'project.config.json'))
  if (config) return /"(?:es6|enhance|minified|swc)"\s*:\s*true/.test(config.text)
  return folder !== '.' && isSetToCompile(root, { folder: posix.dirname(folder), isBuilt: false })
}

function startsToken(line: string, column: number): boolean {
  const [before = ' ', at = ' '] = [line[column - 2], line[column - 1]]
  return /\S/.test(at) && !/^[\w$]{2}$/.test(before + at)
}

/** Works out from a mini program's build stamp which edits the build includes. */
import type { DeviceInfo } from '../../probes/core/wire.ts'
import { listed } from '../plain.ts'
import type { Attempt } from './attempt.ts'
import type { CodeRun, SavedFile } from './base/loaded-data.ts'
import { isMiniProgram } from './base/mini-programs.ts'
import { isDatabase, isWithin, roleOf } from './file-roles.ts'

export const PREVIEW_AGAIN =
  'Preview it again in the IDE, after a build if it is uni-app or Taro, and have the person scan the new code.'
const INJECT_AGAIN = `Run \`tapline inject miniprogram\`, or give connect() a stamp. ${PREVIEW_AGAIN}`

const OUTSIDE_BUILDS =
  /(?:^|\/)(?:\.[^/]+|node_modules|tapline-probe|cloudfunctions?|uniCloud[^/]*)\/|^(?:dist|unpackage)\//
/** The IDE and the frameworks' plugins generate these files. */
const TOOLS_OWN = /(?:^|\/)(?:\.[^/]*|project(?:\.private)?\.config\.json)$|\.d\.ts$/
const PACKED_DATA = /\.(?:json|nvue|uvue|uts|png|jpe?g|gif|webp|svg|woff2?|ttf|mp[34]|br)$/
const MARKUP = /\.(?:(?:wx|ax|tt)ml|(?:wx|ac|tt)ss|wxs|sjs)$/
const BUNDLED = /\.(?:[cm]?[jt]sx?|[nu]?vue|css|s[ac]ss|less|styl|json)$|(?:^|\/)\.env[^/]*$/

/** The build's stamp. The build includes every edit up to this time. */
export function stampOf(info: DeviceInfo | undefined): number | undefined {
  return isMiniProgram(info) && typeof info?.stamp === 'number' && info.stamp > 0 ? info.stamp : undefined
}

/** Whether a path is outside the source code of the program in `source`. A folder's path must end in `/`. */
export function isOutsideBuilds(path: string, source: string): boolean {
  if (source === '.') return OUTSIDE_BUILDS.test(path)
  return !isWithin(path, source) || OUTSIDE_BUILDS.test(path.slice(source.length + 1))
}

/** Whether an edit of this file renews the stamp. */
export function isStampedFile(file: string, source: string): boolean {
  if (isOutsideBuilds(file, source) || TOOLS_OWN.test(file)) return false
  const role = roleOf(file)
  // A page may lie in a folder called `test`.
  return role !== 'prose' && (role !== 'data' || (PACKED_DATA.test(file) && !isDatabase(file)))
}

/** Whether a mini program's build included a change. `byProbes` is the answer that the expected probes alone give. */
export function buildRunIn(attempt: Attempt, change: SavedFile[], byProbes: CodeRun): CodeRun {
  const { id, loaded, phone, evidence, expect, tally } = attempt
  const stamp = stampOf(phone?.info)
  const build = loaded?.build
  const isOwn = ({ file }: SavedFile): boolean => !!build && isStampedFile(file, build.source)
  const names = (files: SavedFile[]): string => listed(files.map(({ file }) => file || 'the change'))
  const own = change.filter(isOwn)

  const missed = (build?.edits ?? []).filter((edit) => own.some(({ file }) => file === edit.file))
  const surelyMissed = missed.filter(
    (edit) =>
      edit.wasPrompt && own.some(({ file, savedAt }) => file === edit.file && edit.savedAt <= savedAt),
  )
  if (surelyMissed.length > 0) {
    const why = `In ${id}, the phone ran a build from before the change to ${names(surelyMissed)}.`
    return { ran: 'old', why, remedy: PREVIEW_AGAIN }
  }
  if (missed.length > 0) {
    const why = `Nothing shows that the phone’s build in ${id} has the change to ${names(missed)}.`
    return { ran: 'unknown', why, remedy: PREVIEW_AGAIN }
  }

  const others = change.filter((saved) => !isOwn(saved))
  const isServerProbe = !!evidence && evidence.missing.length < expect.length && tally.expectedFreshAt === 0
  const mayBeInBuild = ({ file }: SavedFile): boolean =>
    build
      ? build.isBuilt && BUNDLED.test(file)
      : !file || BUNDLED.test(file) || MARKUP.test(file) || PACKED_DATA.test(file)
  const doubted = others.filter((saved) => mayBeInBuild(saved) && saved.savedAt > (stamp ?? 0))
  if (doubted.length > 0 && !(build && isServerProbe)) {
    const why = stamp
      ? `Nothing shows that the phone’s build in ${id} is from after the change to ${names(doubted)}.`
      : `The mini program in ${id} has no stamp, so nothing shows that the phone did not run an old preview.`
    const onServer = build ? ' If the change runs on a server, --expect a probe there instead.' : ''
    return { ran: 'unknown', why, remedy: INJECT_AGAIN + onServer }
  }

  const why = `In ${id}, the phone ran a build from after the change.`
  if (others.length === 0) return { ran: 'new', why }
  if (own.length > 0 || others.every((saved) => mayBeInBuild(saved) && !doubted.includes(saved)))
    return {
      ran: 'new',
      why: `${own.length > 0 ? `In ${id}, the phone’s build had the change to ${names(own)}.` : why} Tapline cannot see whether a server that runs ${names(others)} has restarted.`,
    }
  return isServerProbe
    ? { ran: 'new', why: `${id}’s expected probes fired in the server after the change.` }
    : byProbes
}

/** A sentence that names the files which were edited after the phone's build, and before the answer. */
export function staleBuildIn({ loaded, answer }: Attempt): string | undefined {
  const edits = loaded?.build?.edits ?? []
  const files = edits.filter(({ savedAt, wasPrompt }) => wasPrompt && savedAt <= (answer?.at ?? Infinity))
  if (files.length === 0) return undefined
  return `This phone ran a build from before the last edit of ${listed(files.map(({ file }) => file))}. ${PREVIEW_AGAIN}`
}

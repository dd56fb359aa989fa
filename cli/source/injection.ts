/** What every kind of `inject` shares: gathering edits, proving that they can be undone, and writing them. */
import { existsSync } from 'node:fs'
import { join, posix } from 'node:path'
import { notRunning } from '../../relay/control/call.ts'
import { liveStatus } from '../../relay/control/relay-calls.ts'
import type { RelayStatus } from '../../relay/control/relay-status.ts'
import { TaplineError } from '../../relay/errors.ts'
import type { Caller } from '../../relay/operations/operation.ts'
import { plain } from '../../relay/plain.ts'
import { isAsInjected } from '../../relay/project/regions/injected.ts'
import { copiedBy, copyNote, findRegions, INJECTED } from '../../relay/project/regions/regions.ts'
import { projectRoot, requireSession } from '../../relay/store/project.ts'
import { applyChanges, type FileEdit } from './changes.ts'
import { pathInProject, readSource } from './files.ts'
import { type Insertion, insert, withoutInjection } from './insert.ts'
import { rememberInjected } from './state.ts'

export interface Injection {
  root: string
  session: string
  reportUrl: string
  /** A file's text without any earlier injection. Returns undefined if it is not a text file in the project. */
  read(path: string): string | undefined
  insert(path: string, insertions: Insertion[]): void
  /** Replaces a file's text, for a format such as JSON that has no comments to use as markers. */
  rewrite(path: string, text: string): void
  copy(path: string, contents: string): void
  /** Returns the files that were changed. */
  write(): string[]
}

const FILES_SHOWN = 12

export async function requireAddress(caller: Caller): Promise<RelayStatus & { reportUrl: string }> {
  const status = await liveStatus(requireSession(caller))
  if (!status) throw notRunning()
  if (status.reportUrl) return { ...status, reportUrl: status.reportUrl }
  throw new TaplineError('no_address', 'The relay has no address for a phone yet.', 'See `tapline status`.')
}

export function startInjection(
  cwd: string,
  { session, reportUrl }: { session: string; reportUrl: string },
): Injection {
  const root = projectRoot(cwd)
  const changes = new Map<string, FileEdit>()
  const refuse = (path: string, why: string, hint: string): never => {
    throw new TaplineError('cannot_inject', `${path} ${why}, so nothing was changed.`, hint)
  }

  function read(path: string): string | undefined {
    const text = readSource(root, path)?.text
    if (!text) return text
    const {
      regions,
      unpaired: [stray],
    } = findRegions(text)
    if (stray)
      refuse(`${path}:${stray.line}`, 'has a marker with no partner', 'Pair or remove it, and try again.')
    const changed = regions.find((region) => region.label === INJECTED && !isAsInjected(text, region))
    if (changed)
      refuse(
        `${path}:${changed.line}`,
        'has other code between the markers that `inject` added',
        'Move that code out of them, and try again.',
      )
    return withoutInjection(text)
  }

  function rewrite(path: string, text: string): void {
    const file = readSource(root, path)
    if (file) changes.set(path, { path, before: file.encode(file.text), after: file.encode(text) })
  }

  return {
    root,
    session,
    reportUrl,
    read,
    rewrite,
    insert(path, insertions) {
      const original = read(path) ?? refuse(path, 'is not a text file', 'Name a source file of the app.')
      const fromLast = insertions.toSorted((a, b) => a.at - b.at).reverse()
      const text = fromLast.reduce((edited, insertion) => insert(edited, insertion, session), original)
      if (withoutInjection(text) !== original)
        refuse(path, 'could not be cleaned exactly afterwards', 'Format the file, and try again.')
      rewrite(path, text)
    },
    copy(path, contents) {
      const old = readSource(root, path)
      if (pathInProject(root, path) !== path || (existsSync(join(root, path)) && !copiedBy(old?.text ?? '')))
        refuse(path, 'is in the way', 'Move it, and try again.')
      changes.set(path, {
        path,
        before: old?.encode(old.text),
        after: Buffer.from(withNote(path, contents, session)),
      })
    },
    write() {
      const due = [...changes.values()].filter(({ before, after }) => !after || !before?.equals(after))
      rememberInjected(root, [...changes.keys()])
      applyChanges(root, due)
      return due.map(({ path }) => path)
    },
  }
}

function withNote(path: string, contents: string, session: string): string {
  const note = copyNote(session)
  if (path.endsWith('.json')) return contents.replace('{', `{ "//": "${note}",`)
  return `${/(ml|\.vue)$/.test(path) ? `<!-- ${note} -->` : `/* ${note} */`}\n${contents}`
}

/** The relative path with which the file at `from` imports the file at `to`. */
export function importPath(from: string, to: string): string {
  return posix.relative(`/${posix.dirname(from)}`, `/${to}`).replace(/^(?!\.\.\/)/, './')
}

export function describeChanges(changed: string[]): string {
  if (changed.length === 0) return 'The probe is in place already. Nothing was changed.'
  const more = changed.length > FILES_SHOWN ? ` and ${changed.length - FILES_SHOWN} more` : ''
  return `Added the probe: ${plain(changed.slice(0, FILES_SHOWN).join(', '))}${more}.`
}

/** Wraps an injection so that it does not shift the app's line numbers, and so that it writes the build stamp. */
import { lstatSync } from 'node:fs'
import { join, posix } from 'node:path'
import { roleOf } from '../../../relay/model/file-roles.ts'
import { readStamp, renewStamp, withStamp } from '../../../relay/project/stamp.ts'
import type { Injection } from '../injection.ts'
import type { Insertion } from '../insert.ts'

export interface StampingInjection extends Injection {
  /** The copied file that holds the stamp. */
  stampFile(): string
}

/** `paths` are the project's files. The stamp is renewed if any code among them is newer than the stamp. */
export function stamping(injection: Injection, paths: string[]): StampingInjection {
  const { root } = injection
  let file = ''
  const isNewer = (path: string, time: number): boolean =>
    Math.floor(lstatSync(join(root, path), { throwIfNoEntry: false })?.ctimeMs ?? 0) > time
  return {
    ...injection,
    stampFile: () => file,
    insert(path, insertions) {
      const text = injection.read(path) ?? ''
      injection.insert(
        path,
        insertions.map((insertion) => withinLine(text, insertion)),
      )
    },
    copy(path, contents) {
      if (posix.basename(path) === 'start.js') file = path
      injection.copy(path, path === file ? withStamp(contents, readStamp(root, path) ?? 0) : contents)
    },
    write() {
      const changed = injection.write()
      const stamp = readStamp(root, file) ?? 0
      const isEdited = (path: string): boolean =>
        path !== file && roleOf(path) !== 'prose' && isNewer(path, stamp)
      if (changed.length > 0 || paths.some(isEdited)) renewStamp(root, file)
      return changed
    },
  }
}

/** Makes an insertion inline, so that the app's lines have the same numbers before and after `clean`. */
export function withinLine(text: string, insertion: Insertion): Insertion {
  const { at, lines, inline } = insertion
  if (inline || !text.slice(at).trim()) return insertion
  // The script's preamble may end in a line comment, or lack its semicolon.
  const lineEnd = at > 0 ? /^[ \t;]*(?:\/\/.*)?(?:\r\n|\n|\r)/.exec(text.slice(at))?.[0] : undefined
  const start = at + (lineEnd?.length ?? 0)
  const followsDirective = !lineEnd && /["']$/.test(text.slice(0, at))
  return { ...insertion, at: start, lines: followsDirective ? [';', ...lines] : lines, inline: true }
}

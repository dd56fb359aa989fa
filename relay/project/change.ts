import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'
import type { Masker } from '../../probes/core/mask.ts'
import type { CodeState } from '../model/base/attempt-data.ts'
import { isWithin } from '../model/file-roles.ts'
import type { FileChange } from '../model/verdict/casefile.ts'
import { git } from './git.ts'
import { maskSource } from './mask-source.ts'
import { listCommitted } from './places.ts'
import { withoutProbes } from './regions/without-probes.ts'

const MAX_PATCHES = 40
const MAX_EDITS = 1000
/** In these files a value needs no quotes, so they are masked as plain text. */
const SETTINGS_FILE = /\.(ya?ml|ini|conf|cfg|properties|sh|xml|txt|md)$|(^|\/)(Dockerfile|Makefile|\.\w+rc)$/
const MAY_HOLD_SECRETS = /(^|\/)\.env[^/]*$|\.(pem|key|p12)$/

/** Each file's patch since the commit of `before`, with the probes removed. Files in the `unseen` places get no patch. */
export async function readChange(
  root: string,
  before: CodeState,
  files: string[],
  unseen: string[],
  masker: Masker,
): Promise<FileChange[]> {
  const head = /^[\da-f]+$/.exec(before.head ?? '')?.[0]
  const changes: FileChange[] = []
  // Release 0.1.0 recorded only the files that were not committed.
  const committed = head && !before.baseline ? await listCommitted(root, '', head) : []
  for (const file of new Set([...files, ...(committed ?? [])])) {
    const isShown =
      changes.length < MAX_PATCHES &&
      !MAY_HOLD_SECRETS.test(file) &&
      !file.split('/').includes('..') &&
      !unseen.some((place) => isWithin(file, place))
    const patch = head && isShown ? await patchOf(root, head, file, masker) : undefined
    changes.push({ file, hasEarlierEdits: Object.hasOwn(before.files, file), patch })
  }
  return changes
}

async function patchOf(
  root: string,
  head: string,
  file: string,
  masker: Masker,
): Promise<string | undefined> {
  const versions = await Promise.all([
    git(root, 'show', `${head}:${file}`),
    readFile(join(root, file)).catch(() => undefined),
  ])
  if (versions.some((bytes) => bytes?.includes(0))) return undefined
  // Whole files are masked, since a patch may show only the middle of a private key.
  const mask = (text: string): string =>
    SETTINGS_FILE.test(file) ? masker.text(text) : maskSource(text, masker)
  const [old = '', current = ''] = versions.map((bytes) =>
    mask(withoutProbes(file, new TextDecoder().decode(bytes)).replaceAll('\r\n', '\n')),
  )
  if (old === current) return undefined
  const options = { context: 3, maxEditLength: MAX_EDITS, headerOptions: FILE_HEADERS_ONLY }
  return createTwoFilesPatch(`a/${file}`, `b/${file}`, old, current, undefined, undefined, options)
}

import { createMasker, type Masker } from '../../probes/core/mask.ts'
import type { Json, Settings } from '../../probes/core/wire.ts'
import type { Recording } from './recordings.ts'
import { readRun, type Secrets } from './run-file.ts'

type MaskChoice = Pick<Settings, 'mask' | 'maskKeys'>

/** The masking settings of one recording. */
export interface Masking extends MaskChoice {
  /** Probes get the salt too, so that a token has the same fingerprint on the phone and on the server. */
  salt: string
  masker: Masker
  /** The session's own keys, which are replaced in every line, even when masking is off. */
  secrets: string[]
}

/** A secret may start with a dash too, so a word counts as the next flag only if it matches this pattern. */
const FLAG = /^(?:-[a-z]|--(?:[a-z][a-z\d-]*(?:=.*)?)?)$/s
const USUAL: MaskChoice = { mask: true, maskKeys: [] }

/** Generates a new salt, unless a session's `secrets` are given. */
export function createMasking({ mask, maskKeys } = USUAL, secrets?: Secrets): Masking {
  const salt = secrets?.report ?? crypto.randomUUID()
  const masker = createMasker(salt, { mask, maskKeys })
  return { mask, maskKeys, salt, masker, secrets: Object.values(secrets ?? {}) }
}

/** A session uses the settings that its relay started with. A conversation is not masked, as its client reads it back. */
export function maskingOf(recording: Recording): Masking {
  if (recording.meta.type === 'conversation') return createMasking({ mask: false, maskKeys: [] })
  const runFile = readRun(recording)
  return createMasking(runFile?.config, runFile?.secrets)
}

/** Masks the value in place. Nothing is truncated. */
export function maskJson(root: Json, masker: Masker): Json {
  function visit(value: Json, key: string | undefined, isSecret: boolean, isItem: boolean): Json {
    if (typeof value === 'string') return isSecret ? masker.hide(value) : masker.text(value, key)
    if (typeof value === 'number') return isSecret ? masker.hide(String(value)) : masker.number(value, key)
    if (typeof value !== 'object' || value === null) return value
    if (Array.isArray(value)) {
      const items = value.map((item) => visit(item, undefined, isSecret, true))
      masker.items(items, isItem)
      return items
    }
    for (const [name, field] of Object.entries(value))
      value[name] = visit(field, name, isSecret || masker.hidesField(name, field, key), false)
    masker.fields(value, key)
    return value
  }
  return visit(root, undefined, false, false)
}

/** Masks a command's arguments, including the value that follows a flag such as `--token`. */
export function maskArguments(words: string[], masker: Masker): string[] {
  return words.map((word, index) => {
    const flag = /^--?([\w-]+)$/.exec(words[index - 1] ?? '')?.[1]
    const isSecret = !!flag && masker.isSecretKey(flag) && !FLAG.test(word)
    return isSecret ? masker.hide(word) : masker.text(word)
  })
}

import type { Masker } from '../../probes/core/mask.ts'
import { isHarmlessValue } from '../../probes/core/secret-keys.ts'
import { findShapes } from '../../probes/core/secret-shapes.ts'

const NAME = String.raw`(?<![\w$-])(?<!\? )([\w$\u4e00-\u9fff-]{1,80})`
/** An assignment, a comparison, a field, or the argument after a quoted name. Each may have a type or a fallback. */
const GIVES_VALUE = String.raw`(?:["']\]? ?,|["']?\]?(?: ?: ?\w{1,20})? {0,20}[:=!][=>]{0,2}) {0,20}(?:[\w.[\]"'()]{1,80} (?:\|\||\?\?|or) )?`
const STRING = String.raw`([bru]?(["'\x60]))((?:\\.|(?!\3)[^\\\n]){1,2000})(?=\3)`
const NAMED_STRING = new RegExp(NAME + GIVES_VALUE + STRING, 'g')

function maskAddress(value: string, masker: Masker): string {
  return /\?\w+=/.test(value) && !value.includes('${') ? masker.text(value) : value
}

/** Masks the secrets in source code. Only a string literal can be a secret, so `token = readToken()` is unchanged. */
export function maskSource(source: string, masker: Masker): string {
  const named = source.replace(NAMED_STRING, (whole, name: string, _opening, _quote, value: string) => {
    const isSecret = masker.isSecretKey(name) && !isHarmlessValue(name, value) && !value.includes('${')
    const masked = isSecret ? masker.hide(value) : maskAddress(value, masker)
    return whole.slice(0, -value.length) + masked
  })
  let masked = ''
  let copied = 0
  for (const { start, end } of findShapes(named, '').sort((a, b) => a.start - b.start)) {
    if (start < copied) continue
    masked += named.slice(copied, start) + masker.hide(named.slice(start, end))
    copied = end
  }
  return masked + named.slice(copied)
}

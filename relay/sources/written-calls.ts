/** Finds the places in a script's text that may make a host call, use a storage key or fire a probe. */
import jsTokens from 'js-tokens'
import { parseProbeLine } from '../../probes/core/probe-line.ts'
import { findScriptElements } from '../project/regions/parsers.ts'

/**
 * What to search for: a probe, or a call to any of `apis`, such as `cloud.callFunction`, with `key` as its key if set.
 * `lacksUrl` means that the call was given no `url`.
 */
export type Sought = { apis: string[]; key?: string | undefined; lacksUrl?: boolean } | { probe: string }

export interface Written {
  /**
   * - `call`: definitely the call that is sought.
   * - `possible`: a call whose name or key is computed.
   * - `alias`: a reference through which any file could make the call.
   * - `handover`: code that passes the host object on as a value.
   * - `mention`: any other use of the name. It may be the call, but only if some file has a `handover`.
   */
  as: 'call' | 'possible' | 'alias' | 'mention' | 'handover'
  offset: number
}

interface Token {
  value: string
  offset: number
  /** The contents of a string, or of a template up to its first substitution. */
  text?: string | undefined
}

const SKIPPED = /Comment|WhiteSpace|LineTerminator|JSXText/
const TEXT = /^(?:StringLiteral|NoSubstitutionTemplate|TemplateHead)$/
const isDot = (token?: Token): boolean => token?.value === '.' || token?.value === '?.'
const endsArgument = (token?: Token): boolean => /^[,)}]$/.test(token?.value ?? '')

/** `hosts` are the global names, such as `wx`, by which the script may refer to its host. */
export function findWritten(path: string, text: string, sought: Sought, hosts: string[]): Written[] {
  const tokens = tokensOf(path, text)
  const found: Written[] = []
  for (let index = 0; index < tokens.length; index++) {
    const { value, text: said, offset } = tokens[index] as Token
    let as: Written['as'] | undefined
    if ('probe' in sought) as = probeAt(tokens, index, sought.probe)
    else if (hosts.includes(value)) {
      const start = index
      while (isDot(tokens[index + 1]) && /^[\w$]/.test(tokens[index + 2]?.value ?? '')) index += 2
      as = hostUseAt(tokens, start, index, sought)
    } else if (sought.apis.some((api) => api.split('.').at(-1) === (said ?? value))) as = 'mention'
    if (as) found.push({ as, offset })
  }
  return found
}

/** The tokens from `start` to `end` are the host and the properties that are read from it. */
function hostUseAt(
  tokens: Token[],
  start: number,
  end: number,
  { apis, key, lacksUrl }: Extract<Sought, { apis: string[] }>,
): Written['as'] | undefined {
  const path = tokens
    .slice(start + 1, end + 1)
    .map((token) => (isDot(token) ? '.' : token.value))
    .join('')
    .concat('.')
  const next = tokens[end + 1]?.value
  if (apis.some((api) => path === `.${api}.`) && next === '(') {
    if (key === undefined) return 'call'
    const given = keyAt(tokens, end + 2)
    if (given === undefined) return 'possible'
    return given === key ? 'call' : undefined
  }
  if (isOnlyTested(tokens, end)) return undefined
  if (apis.some((api) => path.startsWith(`.${api}.`))) return 'alias'
  if (!apis.some((api) => `.${api}`.startsWith(path))) return undefined
  if (next === '[') {
    const close = tokens.findIndex(({ value }, index) => index > end && value === ']')
    if (tokens[close + 1]?.value !== '(') return isOnlyTested(tokens, close) ? undefined : 'alias'
    // Component libraries navigate with `wx[method]({ url })`, which would otherwise make every call uncertain.
    return lacksUrl && follows(tokens, close, '(', '{', 'url') ? undefined : 'possible'
  }
  return /^(?:typeof|import|!)$/.test(tokens[start - 1]?.value ?? '') ? undefined : 'handover'
}

function follows(tokens: Token[], index: number, ...values: string[]): boolean {
  return values.every((value, step) => tokens[index + 1 + step]?.value === value)
}

/** Whether the value is only tested for existence, as in `if (wx.login) {`. `end` is the value's last token. */
function isOnlyTested(tokens: Token[], end: number): boolean {
  if (follows(tokens, end, '&&')) return true
  if (!follows(tokens, end, ')', '{')) return false
  const open = tokens.findLastIndex(({ value }, index) => index < end && /^[()=]$/.test(value))
  return follows(tokens, open - 2, 'if', '(')
}

/** Reads the key from an argument such as `'fee'` or `{ key: 'fee' }`. */
function keyAt(tokens: Token[], index: number): string | undefined {
  const isObject = follows(tokens, index - 1, '{', 'key', ':')
  const at = isObject ? index + 3 : index
  const text = tokens[at]?.text
  return endsArgument(tokens[at + 1]) && !/\\|\$\{/.test(tokens[at]?.value ?? '') ? text : undefined
}

function probeAt(tokens: Token[], index: number, name: string): Written['as'] | undefined {
  const { value, text } = tokens[index] as Token
  if (value === 'tapline' && isDot(tokens[index + 1]) && tokens[index + 2]?.value === 'log') {
    if (tokens[index + 3]?.value !== '(') return 'alias'
    const given = keyAt(tokens, index + 4)
    if (given === undefined) return 'possible'
    return given === name ? 'call' : undefined
  }
  if (text === name && tokens[index - 4]?.value !== 'tapline') return 'alias'
  if (!text?.trimStart().startsWith('[tapline]')) return undefined
  const { name: given = '', rest, hypothesis } = parseProbeLine(text) ?? {}
  const isClosed = !value.endsWith('${') && endsArgument(tokens[index + 1])
  const isWhole = !!given && (isClosed || !!rest || !!hypothesis || /\s$/.test(text))
  if (isWhole ? given !== name : !name.startsWith(given)) return undefined
  if (tokens[index - 1]?.value !== '(') return 'alias'
  return isWhole ? 'call' : 'possible'
}

function tokensOf(path: string, text: string): Token[] {
  const spans = path.endsWith('vue')
    ? findScriptElements(text).map(({ content }) => content)
    : [{ start: 0, end: text.length }]
  const tokens: Token[] = []
  for (const { start, end } of spans) {
    let offset = start
    for (const { type, value } of jsTokens(text.slice(start, end), { jsx: path.endsWith('x') })) {
      const inner = TEXT.test(type) ? value.slice(1, type === 'TemplateHead' ? -2 : -1) : undefined
      if (!SKIPPED.test(type)) tokens.push({ value, offset, text: inner })
      offset += value.length
    }
  }
  return tokens
}

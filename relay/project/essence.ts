import jsTokens from 'js-tokens'
import { parseJson } from '../../probes/core/text.ts'
import { isObject } from '../model/base/json.ts'
import { extensionOf } from '../model/file-roles.ts'
import { decode } from './regions/encoding.ts'
import { withoutProbes } from './regions/without-probes.ts'

/** Reduces a file to its code without probes, comments and blank lines, so that changing those never counts as a fix. */

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`
const LONG_QUOTED = String.raw`"""[^]*?"""|'''[^]*?'''|\x60[^\x60]*\x60|url\([^)\n]*\)`
const BLOCK = String.raw`/\*[^]*?\*/`
const SLASHES = String.raw`//[^\n]*`
const HASH = String.raw`(?<!\S)#(?![!\[])[^\n]*`

const COMMENT_SYNTAX: [extensions: string, comment: string][] = [
  ['css wxss acss ttss', BLOCK],
  [
    'scss sass less styl jsonc json5 json go rs java kt kts scala swift dart cs c h cc cpp hpp m mm zig proto prisma gradle',
    `${BLOCK}|${SLASHES}`,
  ],
  ['php', `${BLOCK}|${SLASHES}|${HASH}`],
  ['py rb sh bash ps1 pl r ex exs yaml yml toml ini conf properties graphql gql env', HASH],
  ['sql lua hs', String.raw`${BLOCK}|--[^\n]*`],
]
/** Each pattern matches either a string, which it captures, or a comment. */
const STRING_OR_COMMENT = new Map(
  COMMENT_SYNTAX.flatMap(([extensions, comment]) =>
    extensions
      .split(' ')
      .map((extension) => [extension, new RegExp(`(${LONG_QUOTED}|${QUOTED})|${comment}`, 'g')] as const),
  ),
)
const SCRIPT = /^([cm]?[jt]s|[jt]sx|wxs|sjs)$/
const MARKUP = /^(html?|vue|svelte|astro|xml|svg|wxml|axml|ttml|ejs|erb|hbs|njk|twig|liquid|jinja|j2)$/
const MARKUP_PART = /<!--[\s\S]*?-->|\{#\s[^{}]*#\}|(<(script|style)\b[^>]*>)([\s\S]*?)(?=<\/\2)/gi

/**
 * Matches the start of output from `logs`, `await`, `verdict`,
 * `casefile` or an export, if that is saved in the project.
 */
const OWN_OUTPUT =
  /^(#\d+ \d\d:\d\d:\d\d\.|\{"seq":\d+,"ts":|\{"tapline":"export"|\{\s*"(attempt": ?"a\d|verdict": ?"[A-Z]|session": .*\n {2}"title": .*\n {2}"verdict"))/
/** Matches a script for `browse`. It is left out here, because an attempt's trigger already holds the script's hash. */
const BROWSER_SCRIPT = /^export default (async )?(function ?\w*)?\(\{ ?page\b/m
/** A package's other scripts are assumed to check the app, not to run it. */
const RUNS_THE_APP = /dev|start|build|serve|preview/
/** `clean` leaves a probe that calls the app's own functions, but such a probe still does not count as a fix. */
const PROBE_LINE = /^[ \t]*[\w.:!]+ ?\(\w?["'`]\[tapline\] .*\);?[ \t]*$/gm

/** Blank lines inside a string are part of the program, so its line breaks must not be taken for the file’s. */
const onOneLine = (literal: string): string => literal.replaceAll('\n', '\v')

function scriptEssence(code: string, hasJsx: boolean): string {
  let essence = ''
  for (const { type, value } of jsTokens(code, { jsx: hasJsx as true })) {
    if (type === 'MultiLineComment') essence += value.includes('\n') ? '\n' : ''
    else if (type.includes('Template')) essence += `${onOneLine(value)} `
    else if (type !== 'SingleLineComment' && type !== 'WhiteSpace') essence += `${value} `
  }
  // A comment in JSX leaves its braces behind.
  return essence.replace(/^[ \t]+/gm, '').replace(hasJsx ? /^\{ \} *$/gm : /^$/, '')
}

function withoutComments(extension: string, code: string): string {
  // In a .ts file, `<T>` is a type and never a tag.
  if (SCRIPT.test(extension)) return scriptEssence(code, !extension.endsWith('ts'))
  if (MARKUP.test(extension)) {
    return code.replace(MARKUP_PART, (_comment, tag?: string, name = '', inner = '') =>
      tag ? `${tag}\n${withoutComments(name.toLowerCase() === 'script' ? 'ts' : 'scss', inner)}\n` : '',
    )
  }
  const pattern = STRING_OR_COMMENT.get(extension)
  return pattern ? code.replace(pattern, (_comment, literal = '') => onOneLine(literal)) : code
}

function manifestEssence(text: string): string {
  const manifest = parseJson(text)
  if (!isObject(manifest)) return text
  const scripts = Object.entries(isObject(manifest.scripts) ? manifest.scripts : {})
  return JSON.stringify({
    ...manifest,
    version: undefined,
    scripts: scripts.filter(([name]) => RUNS_THE_APP.test(name)),
  })
}

/** The lines of a text file that affect the program. Returns none for a file that Tapline wrote. */
export function essentialLines(path: string, bytes: Buffer): string[] {
  const { text } = decode(bytes)
  if (OWN_OUTPUT.test(text) || BROWSER_SCRIPT.test(text)) return []
  const code = withoutProbes(path, text).replaceAll('\r\n', '\n').replace(PROBE_LINE, '')
  if (/(^|\/)package\.json$/.test(path)) return [manifestEssence(code)]
  const extension = /(^|\/)(\.env[^/]*|Dockerfile|Makefile)$/.test(path) ? 'env' : extensionOf(path)
  return withoutComments(extension, code)
    .split('\n')
    .map((line) => line.replace(/(?<![ \t])[ \t]+$/, ''))
    .filter(Boolean)
}

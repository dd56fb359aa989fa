/** Tells logging from other code, in languages that Tapline has no parser for. Unrecognised code is not logging. */
import { codeOnly, lineAfter, type Syntax } from './code.ts'
import { PROBE_DESTINATION } from './hazard.ts'
import { outsideFunctions } from './names.ts'

export interface ProbeContext {
  syntax: Syntax
  /** Whether this name belongs only to probes, and not to the app. */
  isOwn(name: string): boolean
  /** Whether this is a function that a probe defines. */
  isHelper(name: string): boolean
  /** Whether the file's printed output is the page itself, as in PHP. */
  printsPage: boolean
}

const LOGS = new RegExp(
  `^(?:${[
    'print|println!?|eprintln!|dbg!|printf|pprint|pp?|puts|warn|echo|cat|message|NSLog|debugPrint',
    'error_log|var_dump|_*(log|dbg|debug)',
    String.raw`(System\.(out|err)|fmt|log|Console|Debug|\$?(stderr|STDERR))\.([Pp]rint(f|ln)?|Write(Line)?|Log|puts)`,
    String.raw`(\w+\.)?_?(log|logger|logging|slog|console|Log|LOG|LOGGER|Logger)\.([Dd]ebug|[Ii]nfo|[Ww]arn(ing)?|[Ee]rror|exception|trace|log|[diwev])f?`,
    String.raw`sys\.std(out|err)\.(write|flush)|traceback\.print_\w+|pprint\.pprint|tapline\.log|\w+\.printStackTrace`,
  ].join('|')})$`,
)
const READS = new RegExp(
  `^(?:${[
    'len|str|repr|int|float|bool|string|type|id|list|dict|tuple|sorted|round|sum|min|max|abs|any|all|range|enumerate',
    'isinstance|getattr|hasattr|vars|locals|count|sizeof|tostring|paste0?|json_encode|var_export|print_r|microtime|__import__',
    'time|time_ns|monotonic|perf_counter|[Nn]ow|utcnow|Since|Unix(Milli|Nano)?|currentTimeMillis|nanoTime|isoformat|timestamp',
    'startswith|endswith|startsWith|endsWith|[lr]strip|current_thread|currentThread|get_ident|getName',
    'dumps|Marshal|stringify|Sprintf?|format|format_exc|join|split|strip|lower|upper|encode|replaceAll|getLogger|getpid',
    'get|keys|values|items|size|length|isEmpty|contains|equals|[Tt]oString|String|Error|valueOf|getMessage|getBytes|getenv|getOrDefault',
  ].join('|')})$`,
)
/** These calls count as logging only in a region that names a probe's address or file. */
const SENDS =
  /^(open|urllib\.request\.(urlopen|Request)|requests\.post|File\.AppendAllText|file_put_contents|java\.net\.URI\.create|\.(open|close|write|toURL|openConnection|Post))$/
const KEYWORD = /^(if|elif|elseif|for|foreach|catch|except|with|in|and|or|not|is|else|import|def)$/
const HEADER = /^(if|elif|elseif|else|unless|for|foreach|try|catch|except|finally|with|def)\b/
const INERT = /^(pass|end|(import|using|#include)\s+[^_\s].*|from [\w.]+ import [^*]+)$/s
const LEAVES =
  /\b(return|break|continue|raise|throw|goto|yield|await|del|exit|die|global|nonlocal|assert|defer)\b|<-\s*\w+\s*\)/
/** Unlike a map's `get`, these calls take an item from a queue or send a request. */
const TAKES = /\w+\.get\(\)|\b(requests|httpx?|client|session)\.get\(/
const NAME = String.raw`[\w$@.]+(?:\[[^\]]*\])?`
const ASSIGNS = String.raw`(${NAME}(?:, ?${NAME})*) *(?:[-+*/|&:?%^]{0,2}=(?![=>~])|<-|\+\+|--)`
const CALL = /([\w$.]+!?)\s*\(/g
/** Names that `snippet` gives to its own variables and imports. */
export const SNIPPET_NAME = /^(_tl_|tl[A-Z])/

/** Splits at line breaks, semicolons and braces that lie outside brackets and strings. */
export function statementsOf(code: string, syntax: Syntax): string[] {
  const statements = ['']
  let depth = 0
  for (const [piece] of code.replace(/\s*\n\s*(?=[+.]|<<)/g, ' ').matchAll(/"[^"]*"|[\s\S]/g)) {
    const current = statements.at(-1) as string
    const isBlock = syntax === 'braces' && depth === 0 && /^[{}]$/.test(piece) && !/=\s*$/.test(current)
    const endsHeader = syntax === 'python' && piece === ':' && HEADER.test(current.trim())
    if (isBlock || (depth === 0 && (endsHeader || /^[;\r\n]$/.test(piece)))) statements.push('')
    else {
      depth += Number('([{'.includes(piece)) - Number(')]}'.includes(piece))
      statements[statements.length - 1] += piece
    }
  }
  return statements.map((statement) => statement.trim()).filter(Boolean)
}

export function assignedNames(statement: string, syntax: Syntax): string[] {
  // In Python, `=` inside brackets names an argument.
  const assigns = new RegExp(syntax === 'python' ? String.raw`(?:^|(?=\w+ *:=)\b)${ASSIGNS}` : ASSIGNS, 'g')
  if (syntax === 'shell') return /^(?:local )?(\w+)=/.exec(statement)?.slice(1) ?? []
  return [...statement.matchAll(assigns)].flatMap(([, names = '']) => names.split(/, ?/))
}

/**
 * Finds printing that may be the app's own output: a write to one of its files,
 * or an untagged write to the output that is its result.
 */
function findOutput(
  body: string,
  code: string,
  { syntax, isOwn, printsPage }: ProbeContext,
): string | undefined {
  const isProbeStream = (name: string): boolean =>
    /(^|\.)_*std(err|out)_*$/.test(name) ||
    (PROBE_DESTINATION.test(body) && /^\w+$/.test(name) && isOwn(name))
  const streams =
    syntax === 'python' ? [...code.matchAll(/[,(]\s*(?:file|stream) *= *([^,\s]*?)(?=[,\s]|\)\s*$)/gm)] : []
  const writes = [...code.matchAll(printsPage ? /\b(echo|printf?)\b/g : /\bstdout\.write\b/g)]
  const output =
    streams.find(([, name = '']) => !isProbeStream(name)) ??
    writes.find(({ 0: call, index }) => !/^[\s(]*f?["']\[tapline\]/.test(body.slice(index + call.length)))
  return output && lineAfter(body, output.index)
}

/** The first piece of a region's `body` that may do more than log. */
export function findOtherEffect(body: string, context: ProbeContext): string | undefined {
  const { syntax, isOwn, isHelper } = context
  if (syntax === 'shell') return findShellEffect(body, context)
  const code = codeOnly(body, syntax)
  const hasDestination = PROBE_DESTINATION.test(body)
  const isOwnName = (name: string): boolean =>
    name === '_' || SNIPPET_NAME.test(name) || (/^\$?\w+$/.test(name) && isOwn(name))

  function logs(name: string): boolean {
    const [root = '', method = ''] = name.split('.')
    if (LOGS.test(name) || SNIPPET_NAME.test(name) || isHelper(name)) return true
    if (/^(fprintf|fmt\.Fprint(f|ln)?)$/.test(name)) return /printf?(ln)?\(\s*(os\.)?std(err|out)/i.test(code)
    return hasDestination && (SENDS.test(name) || (isOwnName(root) && /^(write|flush|close)$/.test(method)))
  }
  const isKnownCall = (name: string): boolean =>
    logs(name) || KEYWORD.test(name) || READS.test(name.replace(/.*\./, ''))

  function isKnown(statement: string): boolean {
    const targets = assignedNames(statement, syntax)
    if (!targets.every(isOwnName) || /(\+\+|--)[\w$]/.test(statement)) return false
    // A Python loop's variable outlives the loop.
    const looped = syntax === 'python' ? /^for (.+?) in /.exec(statement)?.[1]?.match(/\w+/g) : undefined
    if (looped && !looped.every(isOwnName)) return false
    const [name = ''] = /^[\w$.]+!?/.exec(statement) ?? []
    // In languages where a call needs no brackets, `queue.pop` is a call.
    if (syntax === 'hash' && /\.(pop|shift|save|delete|destroy|clear|next|\w+!)/.test(statement)) return false
    return targets.length > 0 || HEADER.test(statement) || INERT.test(statement) || logs(name)
  }

  const templates = body.match(/(?<=\bf(["']).{0,300})\{[^{}\n]*\}/g) ?? []
  const calls = [code, ...templates].flatMap((piece) => [...piece.matchAll(CALL)])
  return (
    LEAVES.exec(syntax === 'python' ? outsideFunctions(code) : code)?.[0] ??
    TAKES.exec(code)?.[0] ??
    findOutput(body, code, context) ??
    calls.find(([, name = '']) => !isKnownCall(name))?.[0].concat('…)') ??
    statementsOf(code, syntax).find(
      (one) => !isKnown(one) && !(syntax === 'python' && /^return( None)?$/.test(one)),
    ) ??
    // A function that never logs belongs to the app.
    code
      .split(/^(?=\s*def )/m)
      .find(
        (part) =>
          /^\s*def /.test(part) && [...part.matchAll(CALL)].slice(1).every(([, name = '']) => !logs(name)),
      )
  )
}

const SHELL_READS =
  /"\$\(printf %s "\$\{\w+-\}" \| tr '[^']*' ' ' \| sed '[^']*'\)"|\$\((date|pwd|whoami|hostname)\b[^()|;&>`]*\)/g
/** Quotes inside `$(…)` confuse `codeOnly`, so first remove the substitutions that are known to have no side effects. */
export const withoutShellReads = (body: string): string => body.replace(SHELL_READS, '""')
const SHELL_LOGS =
  /^((if|then|elif|else)\s+)?(echo|printf(?! -v)|true|:|\[\[?|test|date|pwd|then|else|fi)(\s|$)/

function findShellEffect(body: string, { isOwn }: ProbeContext): string | undefined {
  const plain = body.replace(/\\\r?\n/g, ' ')
  const hidden = /(\$\(|`|\$\{\w+:?=).*/.exec(plain.replace(/^\s*#.*/gm, ''))
  if (hidden) return hidden[0]
  const hasDestination = PROBE_DESTINATION.test(body)
  // What a script or function prints is often its result.
  const output = [...codeOnly(plain, 'shell').matchAll(/\b(echo|printf)\b[^\n;]*/g)]
    .map(({ 0: command, index }) => plain.slice(index, index + command.length))
    .find((command) => !/\[tapline\]|>(&2|>|\s*\/dev\/stderr)|\|\s*(curl |$)/.test(command))
  if (output) return output
  const commands = codeOnly(plain, 'shell')
    .replace(/\d?>&\d|[\d&]?>\s*\/dev\/(null|stderr)/g, '')
    .split(/[\n;|&]+/)
  return commands
    .map((command) => command.trim())
    .find((command) => {
      const [, assigned] = /^(?:local )?(\w+)=("[^"]*"|\S*)$/.exec(command) ?? []
      if (assigned) return !isOwn(assigned)
      if (command.includes('>') && !(hasDestination && command.includes('>>'))) return true
      return !!command && !SHELL_LOGS.test(command) && !(hasDestination && command.startsWith('curl '))
    })
}

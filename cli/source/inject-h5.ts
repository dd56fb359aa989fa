import { readFileSync } from 'node:fs'
import { posix } from 'node:path'
import { Parser } from 'htmlparser2'
import * as z from 'zod'
import { builtPath } from '../../relay/assets.ts'
import { TaplineError, UsageError } from '../../relay/errors.ts'
import { argument } from '../../relay/operations/fields.ts'
import { text } from '../../relay/operations/inputs.ts'
import { callerOperation } from '../../relay/operations/operation.ts'
import { COPY_FOLDER } from '../../relay/project/regions/regions.ts'
import { projectRoot } from '../../relay/store/project.ts'
import { requireInProject } from './files.ts'
import { describeChanges, type Injection, importPath, requireAddress, startInjection } from './injection.ts'
import { afterPreamble, type Insertion, MARKUP, SCRIPT } from './insert.ts'

const PAGE = /\.(x?html?|ejs|php|erb|hbs|njk|jsp)$/i
/** Matches server-side template code and front matter. PHP may leave its last block open. */
const TEMPLATE_CODE =
  /<\?(?!xml)[\s\S]*?(?:\?>|$)|<%[\s\S]*?%>|\{%[\s\S]*?%\}|\{#[\s\S]*?#\}|\{\{[\s\S]*?\}\}|^---\r?\n[\s\S]*?\n---|@extends\b/g
const ENTRY = /\.[cm]?[jt]sx?$/i

export const injectH5 = callerOperation({
  name: 'inject h5',
  input: z.object({ file: argument('the app’s HTML file or its entry', text(4096)) }),
  async run({ file }, caller) {
    const path = requireInProject(projectRoot(caller.cwd), caller.cwd, file)
    if (!PAGE.test(path) && !ENTRY.test(path)) {
      throw new UsageError(
        'bad_entry',
        `${file} is neither a page nor a script.`,
        'Name the app’s HTML file or its entry, such as index.html or src/main.ts.',
      )
    }
    const status = await requireAddress(caller)
    const injection = startInjection(caller.cwd, status)
    const source = injection.read(path) ?? ''
    injection.insert(path, [
      PAGE.test(path) ? intoPage(source, status.reportUrl) : intoEntry(source, path, injection),
    ])
    return { session: status.session, changed: injection.write() }
  },
  render: ({ changed }) =>
    [
      describeChanges(changed),
      'It holds this session’s report key: do not commit it or ship it to users. `tapline clean` removes it.',
      'Next: build the app and open it on the phone, then tapline await --device',
    ].join('\n'),
})

/** Inserts the probe before the page's own scripts, but after the charset declaration, which must come early. */
export function intoPage(html: string, reportUrl: string): Insertion {
  let at = 0
  let isPlaced = false
  const advance = (): void => {
    if (!isPlaced) at = parser.endIndex + 1
  }
  const parser: Parser = new Parser({
    onprocessinginstruction: advance,
    onopentag(name, attributes) {
      const isCharset = 'charset' in attributes || /^content-type$/i.test(attributes['http-equiv'] ?? '')
      if (name === 'html' || name === 'head' || (name === 'meta' && isCharset)) advance()
      else if (!['meta', 'title', 'link', 'base'].includes(name)) isPlaced = true
    },
  })
  const markup = html.replace(TEMPLATE_CODE, (code) => ' '.repeat(code.length))
  parser.end(markup)
  if (
    at === 0 &&
    markup !== html &&
    (markup.search(/\S/) !== html.search(/\S/) || /\bextends\b/.test(html))
  ) {
    throw new TaplineError(
      'cannot_inject',
      'This template starts with code and has no <html> or <head> of its own, so nothing was changed.',
      'Name the layout that holds the page’s <head>, or the app’s entry script.',
    )
  }
  return { at, lines: [`<script src="${reportUrl}/probe.js"></script>`], comments: MARKUP }
}

/** An import runs before the rest of the file, so the probe is copied in and starts itself. */
function intoEntry(script: string, path: string, injection: Injection): Insertion {
  const place = { at: afterPreamble(script), comments: SCRIPT }
  const isModule = /^\s*(import\b(?!\()|export\b)/m.test(script) || /\.(m[jt]s|tsx?|jsx)$/i.test(path)
  if (!isModule && !/\brequire\(|\bmodule\.exports\b/.test(script)) {
    const tag = `Object.assign(document.createElement('script'), { src: '${injection.reportUrl}/probe.js' })`
    return { ...place, lines: [`;document.head.appendChild(${tag});`] }
  }
  const copy = posix.join(posix.dirname(path), COPY_FOLDER, 'h5.js')
  const probe = readFileSync(builtPath('assets/inject/h5.js'), 'utf8')
  injection.copy(
    copy,
    `/* eslint-disable */\n// @ts-nocheck\n${probe}probe.connect({ url: '${injection.reportUrl}' })\n`,
  )
  const name = `'${importPath(path, copy)}'`
  return { ...place, lines: [isModule ? `import ${name};` : `;require(${name});`] }
}

/** Copies the probe and the card into each kind of project, and puts the card on its pages. */
import { readFileSync } from 'node:fs'
import { posix } from 'node:path'
import { Parser } from 'htmlparser2'
import { builtPath } from '../../../relay/assets.ts'
import { withCard, withoutCard } from '../../../relay/project/regions/app-json.ts'
import { COPY_FOLDER } from '../../../relay/project/regions/regions.ts'
import { stampText } from '../../../relay/project/stamp.ts'
import { type Injection, importPath } from '../injection.ts'
import { afterPreamble, type Insertion, MARKUP, SCRIPT } from '../insert.ts'
import {
  DIALECTS,
  type MiniProgram,
  type NoCard,
  PLATFORMS,
  type Platform,
  readConfig,
  type Skipped,
} from './project.ts'

interface Wiring {
  /** Where the copies go. */
  folder: string
  files: Record<string, string>
  /** Returns the insertions that put the card on a page, or the reason why the page cannot have a card. */
  onPage(text: string, path: string): Insertion[] | NoCard
}

const TAG = { lines: [`<${COPY_FOLDER} />`], comments: MARKUP }
/** A native component has its own node, which would become an item of a flex or grid page unless it is out of flow. */
const OUT_OF_FLOW_TAG = { lines: [`<${COPY_FOLDER} style="position: absolute" />`], comments: MARKUP }
const UNCHECKED = '/* eslint-disable */\n// @ts-nocheck\n'
/** Translations from WeChat's template syntax to each platform's. */
const TRANSLATIONS: Record<Platform, Record<string, string>> = {
  wechat: {},
  alipay: { 'wx:': 'a:', 'catch:tap': 'catchTap', 'bind:input': 'onInput' },
  douyin: { 'wx:': 'tt:', 'catch:tap': 'catchtap', 'bind:input': 'bindinput' },
}

const part = (name: string): string => readFileSync(builtPath(`assets/inject/miniprogram/${name}`), 'utf8')
const connectCall = (platform: Platform, url: string): string =>
  `connect({ url: '${url}', platform: '${platform}', host: ${DIALECTS[platform].host}, stamp: '${stampText(0)}', mark: new Error().stack })`

/** One source is built for several hosts, so `guard` limits each `connect` call to its own host. */
function sharedFiles(
  url: string,
  guard: (platform: Platform, call: string) => string,
): Record<string, string> {
  const calls = PLATFORMS.map((platform) => guard(platform, connectCall(platform, url)))
  return {
    'probe.js': readFileSync(builtPath('entries/miniprogram.js'), 'utf8'),
    'start.js': `import { connect } from './probe.js'\n\n${calls.join('\n')}\n`,
  }
}

function native(platform: Platform, { source }: MiniProgram, injection: Injection): Wiring {
  const { template, style } = DIALECTS[platform]
  const config = posix.join(source, 'app.json')
  injection.rewrite(config, withCard(withoutCard(injection.read(config) ?? '')))
  return {
    folder: posix.join(source, COPY_FOLDER),
    files: {
      'probe.js': part('probe.cjs'),
      'start.js': `require('./probe.js').${connectCall(platform, injection.reportUrl)}\n`,
      'card.js': part('card.js'),
      'card.json': '{ "component": true }\n',
      [`card.${style}`]: part('card.css'),
      [`card.${template}`]: part('card.wxml').replace(
        /wx:|catch:tap|bind:input/g,
        (word) => TRANSLATIONS[platform][word] ?? word,
      ),
    },
    onPage: (text) => [{ at: text.length, ...OUT_OF_FLOW_TAG }],
  }
}

function uniApp({ source }: MiniProgram, { root, reportUrl }: Injection): Wiring {
  const targets = { wechat: 'MP-WEIXIN', alipay: 'MP-ALIPAY', douyin: 'MP-TOUTIAO' }
  const { easycom } =
    readConfig<{ easycom?: false | { autoscan?: boolean } }>(root, source, 'pages.json') ?? {}
  const findsComponents = easycom !== false && easycom?.autoscan !== false
  return {
    // uni-app registers components/<name>/<name>.vue by itself.
    folder: posix.join(source, 'components', COPY_FOLDER),
    files: {
      ...sharedFiles(reportUrl, (platform, call) => `// #ifdef ${targets[platform]}\n${call}\n// #endif`),
      [`${COPY_FOLDER}.vue`]: part('card.vue'),
      'card.css': part('card.css'),
    },
    onPage(text) {
      if (!findsComponents) return 'easycom'
      const at = endOfVueTemplate(text)
      return at === undefined ? 'template' : [{ at, ...TAG }]
    },
  }
}

/**
 * Where the card goes: inside the root if there is just one and it always renders, since Vue 2 allows only one root.
 * Otherwise after the roots.
 */
export function endOfVueTemplate(sfc: string): number | undefined {
  const roots: { isPlain: boolean; end?: number }[] = []
  let depth = 0
  let isInside = false
  let end: number | undefined
  const parser: Parser = new Parser(
    {
      onopentag(name, attributes) {
        if (depth === 0) isInside = name === 'template' && (attributes.lang ?? 'html') === 'html'
        else if (depth === 1 && isInside)
          roots.push({ isPlain: name === 'view' && !('v-if' in attributes || 'v-for' in attributes) })
        depth++
      },
      onclosetag(_name, isImplied) {
        depth--
        if (!isInside || isImplied) return
        if (depth === 0) end ??= parser.startIndex
        else if (depth === 1) Object.assign(roots.at(-1) ?? {}, { end: parser.startIndex })
      },
    },
    { recognizeSelfClosing: true },
  )
  parser.end(sfc)
  return (roots.length === 1 && roots[0]?.isPlain && roots[0].end) || end
}

function taro({ source }: MiniProgram, { reportUrl }: Injection): Wiring {
  const targets = { wechat: 'weapp', alipay: 'alipay', douyin: 'tt' }
  const folder = posix.join(source, COPY_FOLDER)
  return {
    folder,
    files: {
      ...sharedFiles(
        reportUrl,
        (platform, call) => `if (process.env.TARO_ENV === '${targets[platform]}') ${call}`,
      ),
      'card.js': part('taro.js'),
      // Taro scales lengths in `px` to the design width, but leaves lengths in `PX` alone.
      'card.css': part('card.css').replace(/(\d)px/g, '$1PX'),
    },
    onPage: (text, path) =>
      path.endsWith('.vue')
        ? 'taro-vue'
        : (wrapTaroPage(text, importPath(path, `${folder}/card.js`)) ?? 'export'),
  }
}

/** Inserts code after `export default`, so that the wrapper becomes the export, and the page an ordinary declaration. */
export function wrapTaroPage(script: string, card: string): Insertion[] | undefined {
  const exported = /^export default\s+(?:(?:async\s+)?(?:function|class)\s+(?!extends\b)([\w$]+))?/m.exec(
    script,
  )
  // A decorator above the export would end up applied to the wrapper.
  if (
    !exported ||
    (/^export default\s+class/.test(exported[0]) && /^@\w/m.test(script.slice(0, exported.index)))
  )
    return undefined
  const name = exported[1]
  const wrapper = name ? `withTapline(() => ${name});` : 'withTapline(() => taplinePage); const taplinePage ='
  return [
    { at: afterPreamble(script), lines: [`import { withTapline } from '${card}';`], comments: SCRIPT },
    { at: exported.index + 'export default'.length, lines: [wrapper], comments: SCRIPT, inline: true },
  ]
}

function wiringFor(program: MiniProgram, injection: Injection): Wiring {
  if (program.kind === 'uni-app') return uniApp(program, injection)
  return program.kind === 'taro' ? taro(program, injection) : native(program.kind, program, injection)
}

/** Returns the pages that did not get the card. */
export function wire(program: MiniProgram, injection: Injection): Skipped[] {
  const { kind, entry, pages } = program
  const { folder, files, onPage } = wiringFor(program, injection)
  for (const [name, contents] of Object.entries(files))
    injection.copy(posix.join(folder, name), name.endsWith('.js') ? UNCHECKED + contents : contents)

  const script = injection.read(entry) ?? ''
  const start = `'${importPath(entry, posix.join(folder, 'start.js'))}'`
  // An import would run before a `require`, but a native project may have ES modules switched off.
  const isModule = !(kind in DIALECTS) || entry.endsWith('.ts') || /^\s*import\b/m.test(script)
  injection.insert(entry, [
    {
      at: afterPreamble(script),
      lines: [isModule ? `import ${start};` : `;require(${start});`],
      comments: SCRIPT,
    },
  ])

  return pages.flatMap((page): Skipped[] => {
    const text = injection.read(page)
    if (text === undefined) return [{ page, reason: 'template' }]
    // A web view covers every other component.
    const found = /<(web-view|WebView)\b/.test(text) ? 'web-view' : onPage(text, page)
    if (typeof found === 'string') return [{ page, reason: found }]
    injection.insert(page, found)
    return []
  })
}

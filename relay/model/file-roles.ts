/** What a file is to the app, going by its path. Only `source` and `data` can be a fix. */
export type FileRole = 'source' | 'data' | 'test' | 'prose'

const TEST = [
  /(^|\/)(tests?|specs?|e2e|cypress|__tests__|__mocks__|__snapshots__|testdata)\/|\.replay\//i,
  /[._-](test|spec|cy)\.\w+$|Tests?\.(java|kt|cs|php|swift|scala)$|\.snap$/,
  /(^|\/)(tests?\.\w+|test[_-][^/]*|conftest\.py|pytest\.ini|\.mocharc[^/]*)$/,
  /(^|\/)(vitest|jest|playwright|cypress|karma)\.(config|conf|setup)\./,
]
const PROSE = [
  /\.(md|markdown|rst|adoc|patch|diff)$/i,
  /(?<!(requirements|constraints)[^/]*|CMakeLists|robots)\.txt$/i,
  /(^|\/)(LICEN[CS]E|\.git[a-z]+|\.editorconfig|\.DS_Store)$/,
  /(^|\/)\.(vscode|idea|github|claude|cursor|codex|agents|pi)\//,
]
const SOURCE_EXTENSIONS = new Set(
  `js jsx mjs cjs ts tsx mts cts vue svelte astro mdx html htm css scss sass less styl wasm
  wxml wxss wxs axml acss sjs ttml ttss ejs erb hbs njk pug twig liquid jinja j2 tmpl cshtml razor
  py rb php go rs java kt kts scala swift dart cs fs c h cc cpp hpp m mm ex exs erl hs clj lua pl r zig
  sh bash ps1 sql graphql gql proto prisma yaml yml toml ini conf properties gradle`.split(/\s+/),
)
const SOURCE_NAME = /(^|\/)(\.env[^/]*|\.\w+rc|Dockerfile|Makefile|(package|[jt]sconfig[^/]*)\.json)$/

const DATABASE =
  /(^|\/)(db|database|store|cache|state|sessions?)\.json$|\.(db|sqlite3?|ndjson|jsonl)(-\w+)?$/i

export function isDatabase(path: string): boolean {
  return DATABASE.test(path)
}

export function extensionOf(path: string): string {
  return /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? ''
}

export function roleOf(path: string): FileRole {
  if (PROSE.some((pattern) => pattern.test(path))) return 'prose'
  if (TEST.some((pattern) => pattern.test(path))) return 'test'
  return SOURCE_EXTENSIONS.has(extensionOf(path)) || SOURCE_NAME.test(path) ? 'source' : 'data'
}

/** Whether `path` is `place`, or lies in it. */
export function isWithin(path: string, place: string): boolean {
  return path === place || path.startsWith(`${place}/`)
}

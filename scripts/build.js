// Bundles everything into dist/, so that the installed package has no dependencies.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import * as esbuild from 'esbuild'
import { writeDeclarations } from './declarations.js'
import { writeNotices } from './notices.js'
import { bindGlobals, findGlobals } from './page-globals.js'
import { quietRrweb } from './quiet-rrweb.js'
import { ROOT, readJson } from './run.js'

/** @typedef {import('esbuild').BuildOptions} BuildOptions */

/** @type {BuildOptions} */
const NODE = { bundle: true, format: 'esm', platform: 'node', target: 'node20.19' }
/** @type {BuildOptions} */
const DEVICE = { bundle: true, format: 'esm', target: 'es2015', charset: 'utf8' }
/** @type {BuildOptions} */
const SCRIPT = { ...DEVICE, format: 'iife', minify: true }

/**
 * What users import as `tapline/<name>`.
 * @type {Record<string, [source: string, options: BuildOptions]>}
 */
const ENTRIES = {
  h5: ['probes/h5/index.ts', { ...DEVICE, minify: true }],
  miniprogram: ['probes/miniprogram/index.ts', { ...DEVICE, minify: true }],
  node: ['probes/node/index.ts', { ...NODE, minify: true }],
}

/** Entries that are built with the command, and share its code. */
const SHARED_ENTRIES = {
  playwright: 'cli/browser/fixture.ts',
  agent: 'relay/agent/index.ts',
  'agent/langchain': 'relay/agent/langchain.ts',
  'agent/openai-agents': 'relay/agent/openai-agents.ts',
}

/** Scripts that the relay serves to pages. */
const ASSETS = {
  probe: 'probes/h5/script.ts',
  look: 'probes/h5/look/first-release.ts',
  driven: 'probes/h5/driven/plain.ts',
  'driven-deep': 'probes/h5/driven/deep.ts',
  renewing: 'probes/h5/renewing-page.ts',
}

/** The two scripts of a proxied page. Each joins the shim and the probe, which do not import each other. */
const PROXIED_SCRIPTS = {
  proxied: `
    import './probes/shim/index.ts'
    import { provideDeferredShim } from './probes/shim/when-loaded.ts'
    import { startProxied } from './probes/h5/proxied.ts'
    startProxied(provideDeferredShim)`,
  deferred: `
    import * as shim from './probes/shim/deferred.ts'
    import { provideDeferred } from './probes/h5/deferred-script.ts'
    provideDeferred(shim)`,
}

/** @param {BuildOptions} options */
const build = (options) => esbuild.build({ ...options, metafile: true })

process.chdir(ROOT)
rmSync('dist', { recursive: true, force: true })
mkdirSync('dist/entries', { recursive: true })

const bundles = await Promise.all([
  build({
    ...NODE,
    entryPoints: {
      cli: 'cli/main.ts',
      relay: 'relay/server/main.ts',
      'plan-thread': 'relay/instrument/plan-thread.ts',
      companion: 'cli/companion/main.ts',
      project: 'relay/project/index.ts',
      clean: 'cli/source/clean.ts',
      pi: 'cli/hosts/pi/extension.ts',
      'typescript-hooks': 'cli/browser/typescript-hooks.ts',
      ...Object.fromEntries(
        Object.entries(SHARED_ENTRIES).map(([name, source]) => [`entries/${name}`, source]),
      ),
    },
    outdir: 'dist',
    splitting: true,
    minify: true,
    external: ['@playwright/test', '@langchain/*', '@openai/*'],
    // The CommonJS build of jsonc-parser loads its parts in a way that cannot be bundled.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    // CommonJS dependencies call `require`, which an ES module lacks.
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
  }),
  build({ ...NODE, format: 'cjs', entryPoints: ['cli/bin.ts'], outfile: 'dist/tapline.cjs' }),
  build({
    ...NODE,
    format: 'cjs',
    minify: true,
    entryPoints: ['cli/main.ts'],
    outfile: 'dist/quick.cjs',
    plugins: [onlyQuickCommands(), projectLoadedLater()],
  }),
  ...Object.entries(ASSETS).map(([name, source]) =>
    build({ ...SCRIPT, entryPoints: [source], outfile: `dist/assets/${name}.js`, plugins: [quietRrweb()] }),
  ),
  ...Object.entries(PROXIED_SCRIPTS).map(([name, contents]) =>
    build({ ...SCRIPT, stdin: { contents, resolveDir: ROOT }, outfile: `dist/assets/${name}.js` }),
  ),
  build({
    ...SCRIPT,
    entryPoints: ['probes/worker/index.ts'],
    inject: ['probes/worker/inherited-globals.ts'],
    outfile: 'dist/assets/worker.js',
  }),
  // The scripts that a replay runs in the page. People read these beside a saved test, so they are not minified.
  build({
    ...SCRIPT,
    target: 'es2022',
    minify: false,
    entryPoints: ['probes/replay/scripts/*.ts'],
    outdir: 'dist/assets/replay',
  }),
  build({
    ...NODE,
    format: 'cjs',
    entryPoints: ['cli/replay/kit/index.ts'],
    outfile: 'dist/assets/replay-kit.cjs',
  }),
  // A page loads these by name, when it first needs one.
  build({
    ...SCRIPT,
    entryPoints: ['probes/h5/modules/*.ts'],
    outdir: 'dist/assets/modules',
    plugins: [quietRrweb()],
  }),
  build({
    ...SCRIPT,
    target: 'es2022',
    jsx: 'automatic',
    jsxImportSource: 'preact',
    entryPoints: ['relay/viewer/page/main.tsx'],
    outfile: 'dist/assets/viewer.js',
  }),
  // The stage plays a film, for the viewer and for `screen --image`.
  build({
    ...SCRIPT,
    target: 'es2022',
    globalName: 'stage',
    entryPoints: ['relay/viewer/page/stage/main.ts'],
    outfile: 'dist/assets/stage.js',
  }),
  // `inject h5` copies this into an app, and adds the call to `probe.connect`.
  build({
    ...SCRIPT,
    globalName: 'probe',
    entryPoints: ['probes/h5/index.ts'],
    outfile: 'dist/assets/inject/h5.js',
  }),
  // A native mini program may have no way to load an ES module.
  build({
    ...SCRIPT,
    format: 'cjs',
    entryPoints: ['probes/miniprogram/index.ts'],
    outfile: 'dist/assets/inject/miniprogram/probe.cjs',
  }),
  ...Object.entries(ENTRIES).map(([name, [source, options]]) =>
    build({ ...options, entryPoints: [source], outfile: `dist/entries/${name}.js` }),
  ),
])
bindPageScripts()
cpSync('cli/demo/shop', 'dist/assets/shop', { recursive: true })
cpSync('probes/miniprogram/components', 'dist/assets/inject/miniprogram', { recursive: true })
writeNotices(bundles.map(({ metafile }) => metafile))
writeDeclarations([
  ...Object.entries(ENTRIES).map(([name, [source]]) => [name, source]),
  ...Object.entries(SHARED_ENTRIES),
])

/** Makes each script that runs in an app's page safe from the page's own globals. */
function bindPageScripts() {
  const modules = readdirSync('dist/assets/modules').map((file) => `dist/assets/modules/${file}`)
  const deferred = 'dist/assets/deferred.js'
  /** @type {(file: string) => string[]} */
  const pathsIn = (file) => findGlobals(readFileSync(file, 'utf8')).map(({ path }) => path)
  const modulePaths = modules.flatMap(pathsIn)
  const deferredPaths = pathsIn(deferred)
  /** @type {(file: string, options: Parameters<typeof bindGlobals>[1]) => void} */
  const bind = (file, options) => writeFileSync(file, bindGlobals(readFileSync(file, 'utf8'), options))

  for (const file of [...modules, deferred]) bind(file, { role: 'module' })
  for (const name of ['look', 'driven', 'driven-deep', 'worker'])
    bind(`dist/assets/${name}.js`, { role: 'alone' })
  bind('dist/assets/proxied.js', { role: 'probe', modulePaths: [...modulePaths, ...deferredPaths] })
  bind('dist/assets/probe.js', { role: 'probe', modulePaths })
  bind('dist/assets/inject/h5.js', { role: 'probe', modulePaths, globalName: 'probe' })
  bind('dist/entries/h5.js', { role: 'probe', modulePaths, format: 'esm' })
}

/**
 * Leaves out the code of the commands that cli/bin.ts never runs from this bundle.
 * @returns {import('esbuild').Plugin}
 */
function onlyQuickCommands() {
  const kept = new RegExp(`/(${readJson('cli/quick.json').QUICK_MODULES.join('|')})\\.ts$`)
  return {
    name: 'only-quick-commands',
    setup: ({ onResolve }) =>
      onResolve({ filter: /\.ts$/ }, ({ kind, importer, path }) => {
        const isCommand = kind === 'dynamic-import' && /cli[/\\]commands/.test(importer)
        return isCommand && !kept.test(path) ? { external: true } : undefined
      }),
  }
}

/**
 * Keeps the parsers out of the small commands' bundle. It cannot `import()`, so cli/bin.ts gives it `importBuilt`.
 * @returns {import('esbuild').Plugin}
 */
function projectLoadedLater() {
  return {
    name: 'project-loaded-later',
    setup: ({ onLoad }) =>
      onLoad({ filter: /relay.(control|operations).[\w-]+\.ts$|cli.source.closing\.ts$/ }, ({ path }) => ({
        contents: readFileSync(path, 'utf8')
          .replaceAll("import('../project/index.ts')", "importBuilt('./project.js')")
          .replaceAll("import('./clean.ts')", "importBuilt('./clean.js')"),
        loader: 'ts',
      })),
  }
}

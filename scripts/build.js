// Bundles everything into dist/, so that the installed package has no dependencies.
import { rmSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))
rmSync('dist', { recursive: true, force: true })

await Promise.all([
  build({
    entryPoints: { cli: 'cli/main.ts', relay: 'relay/main.ts' },
    outdir: 'dist',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    // CommonJS dependencies call `require`, which an ES module lacks.
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
  }),
  build({
    entryPoints: { probe: 'probes/h5/script.ts', look: 'probes/h5/look/index.ts' },
    outdir: 'dist/assets',
    bundle: true,
    minify: true,
    format: 'iife',
    target: 'es2015',
    charset: 'utf8',
  }),
])

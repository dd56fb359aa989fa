import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tool } from '../../scripts/run.js'
import { expect } from '../rig/index.ts'
import { ROOT, SOURCES, test } from './computer.ts'

const MAX_UNPACKED_BYTES = 5_000_000
const linter = (name) => join(ROOT, 'e2e/install/tools/node_modules/.bin', name)

async function install({ npm, project }) {
  await npm(['install', SOURCES.tarball])
  const folder = join(project, 'node_modules/tapline')
  const files = readdirSync(folder, { recursive: true })
    .map((name) => name.replaceAll('\\', '/'))
    .filter((name) => statSync(join(folder, name)).isFile())
  const entries = files.flatMap((name) => /^dist\/entries\/(.+)\.js$/.exec(name)?.[1] ?? [])
  return { folder, files, entries }
}

test('the package is small, needs no other, and holds no tests or caches', async ({ computer }) => {
  const { folder, files } = await install(computer)
  const bytes = files.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)
  console.log(`${files.length} files, ${bytes} bytes unpacked`)
  expect(bytes).toBeLessThanOrEqual(MAX_UNPACKED_BYTES)
  expect(files.filter((name) => /\.(test|spec|check)\.|(^|\/)(e2e|fixtures)\/|\.cache/.test(name))).toEqual(
    [],
  )
  expect(readdirSync(join(folder, '..')).filter((name) => !name.startsWith('.'))).toEqual(['tapline'])
})

test('it carries the licences of the code that it bundles', async ({ computer }) => {
  const notices = readFileSync(join((await install(computer)).folder, 'dist/NOTICES.txt'), 'utf8')
  for (const name of ['commander', 'hono', 'preact', 'ws', 'zod', 'modern-screenshot'])
    expect(notices).toMatch(new RegExp(`^${name} \\d.*\\n.*Copyright`, 'm'))
  expect(notices).toContain('Permission is hereby granted')
})

test('every entry has types, and loads by import and by require', async ({ computer }) => {
  const { project, run } = computer
  const { entries } = await install(computer)
  expect(entries).toEqual(expect.arrayContaining(['h5', 'node', 'miniprogram', 'playwright', 'agent']))
  await run([linter('publint'), 'run', SOURCES.tarball, '--strict'])
  await run([linter('attw'), SOURCES.tarball, '--profile', 'esm-only', '--entrypoints', ...entries])

  // Link the optional peer dependencies, which a user of those entries would have installed.
  const peers = { '@playwright': '.', '@types': '.', '@langchain': 'e2e/agent', '@openai': 'e2e/agent' }
  for (const [scope, from] of Object.entries(peers))
    symlinkSync(join(ROOT, from, 'node_modules', scope), join(project, 'node_modules', scope), 'junction')
  mkdirSync(join(project, 'src'))
  const consumer = [
    ...entries.map((name, i) => `export * as entry${i} from 'tapline/${name}'`),
    "import { trace } from 'tapline/agent'",
    "import { log } from 'tapline/node'",
    "const answer: number = await trace('run', () => 1)",
    '// @ts-expect-error',
    'export const wrong = () => log(answer)',
  ]
  writeFileSync(join(project, 'src/app.ts'), consumer.join('\n'))
  const flags = '--strict --module nodenext --types node --skipLibCheck'.split(' ')
  await run([...tool('typescript', 'tsc'), ...flags, 'src/app.ts'])
  await run([process.execPath, 'src/app.js'])

  // Node 22 can require an ES module only from 22.12.
  if (!process.features.require_module) return
  const script = `for (const [entry, name] of [['agent', 'trace'], ['node', 'log'], ['playwright', 'test']])
    console.log(typeof require('tapline/' + entry)[name])`
  writeFileSync(join(project, 'app.cjs'), script)
  expect(await run([process.execPath, 'app.cjs'])).toBe('function\n'.repeat(3))
})

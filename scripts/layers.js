// Part of `npm run lint`: checks that imports, of values and of types, run one way.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import { ROOT } from './run.js'

/** A folder imports only from its own subfolders and from earlier rows. docs/architecture.md says what each is for. */
const RELAY_LAYERS = [
  ['probes/core'],
  ['relay'],
  ['relay/model'],
  ['relay/text'],
  ['relay/store'],
  ['relay/project'],
  ['relay/dev-server'],
  ['relay/sources', 'relay/tunnel'],
  ['relay/instrument'],
  ['relay/proxy'],
  ['relay/ingest'],
  ['relay/control'],
  ['relay/operations'],
  ['relay/agent', 'relay/viewer'],
  ['relay/server'],
  ['cli'],
]
const PROBE_LAYERS = [
  ['probes/core'],
  ['probes/web'],
  ['probes/h5', 'probes/miniprogram', 'probes/node', 'probes/shim', 'probes/worker'],
  ['probes/replay'],
]

const LAYERED_FOLDERS = [...RELAY_LAYERS, ...PROBE_LAYERS].flat()
const IMPORT = /\b(?:from |import ?\(?)'(\.[^']*)'/g

/** @typedef {{from: string, to: string}} Import */

/** @type {(root: string) => Import[]} */
function readImports(root) {
  const files = ['probes', 'relay', 'cli']
    .flatMap((top) =>
      readdirSync(join(root, top), { recursive: true, encoding: 'utf8' }).map((path) =>
        posix.join(top, path.replaceAll('\\', '/')),
      ),
    )
    .filter((file) => /\.tsx?$/.test(file) && !/\.test\.ts$|\/fixtures\//.test(file))
  return files.flatMap((from) =>
    [...readFileSync(join(root, from), 'utf8').matchAll(IMPORT)]
      .map(([, path = '']) => ({ from, to: posix.join(posix.dirname(from), path) }))
      .filter(({ to }) => /\.tsx?$/.test(to) && existsSync(join(root, to))),
  )
}

/** @param {string} file */
function layerOf(file) {
  return file.startsWith('cli/') ? 'cli' : posix.dirname(file).split('/', 2).join('/')
}

/** @type {(one: Import) => string | undefined} */
function layerFault({ from, to }) {
  const importer = layerOf(from)
  const imported = layerOf(to)
  if (!LAYERED_FOLDERS.includes(importer))
    return `${importer} has no layer. Give it one in scripts/layers.js.`
  const isAllowed = [RELAY_LAYERS, PROBE_LAYERS].some((layers) => {
    const row = layers.findIndex((folders) => folders.includes(importer))
    return layers.slice(0, Math.max(0, row)).flat().includes(imported)
  })
  if (importer === imported || isAllowed) return undefined
  return `${from} imports ${to}, but ${imported} is not a layer below ${importer}.`
}

/**
 * Finds the cycles among files, or among the groups that `groupOf` puts them in.
 * @type {(imports: Import[], groupOf: (file: string) => string) => string[]}
 */
function cycleFaults(imports, groupOf) {
  const crossing = imports.filter(({ from, to }) => groupOf(from) !== groupOf(to))
  const visited = new Set()
  /** @type {(group: string, trail: Import[]) => string[]} */
  function visit(group, trail) {
    const start = trail.findIndex(({ from }) => groupOf(from) === group)
    if (start >= 0) {
      const steps = trail.slice(start).map(({ from, to }) => `\n  ${from} imports ${to}`)
      return [`A cycle through ${group}:${steps.join('')}`]
    }
    if (visited.has(group)) return []
    visited.add(group)
    const onward = crossing.filter(({ from }) => groupOf(from) === group)
    const oneForEachGroup = new Map(onward.map((one) => [groupOf(one.to), one]))
    return [...oneForEachGroup].flatMap(([next, one]) => visit(next, [...trail, one]))
  }
  return crossing.flatMap(({ from }) => visit(groupOf(from), []))
}

const imports = readImports(process.argv[2] ?? ROOT)
const faults = new Set([
  ...imports.flatMap((one) => layerFault(one) ?? []),
  ...cycleFaults(imports, (file) => file),
  ...cycleFaults(imports, posix.dirname),
])
for (const fault of faults) console.error(fault)
process.exitCode = faults.size > 0 ? 1 : 0

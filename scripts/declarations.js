// Writes the types of the package's entries.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { posix } from 'node:path'
import { run, tool } from './run.js'

const ALL = 'dist/all-types'

/** @param {string[][]} entries Each one's name and source file. */
export function writeDeclarations(entries) {
  const sources = entries.map(([, source = '']) => source)
  const flags = `--ignoreConfig --noCheck --declaration --emitDeclarationOnly --rootDir . --outDir ${ALL}`
  run([...tool('typescript', 'tsc'), ...flags.split(' '), ...sources])

  // The compiler writes a file for all that the code imports. Only those that the types import are shipped.
  const needed = new Set(sources)
  for (const source of needed) {
    const file = source.replace(/ts$/, 'd.ts')
    const types = readFileSync(`${ALL}/${file}`, 'utf8').replace(
      /(?<=['"])(\.[^'"]*)\.ts(?=['"])/g,
      (path, stem) => {
        needed.add(posix.join(posix.dirname(source), path))
        return `${stem}.js`
      },
    )
    mkdirSync(posix.dirname(`dist/types/${file}`), { recursive: true })
    writeFileSync(`dist/types/${file}`, types)
  }
  rmSync(ALL, { recursive: true })

  for (const [name = '', source = ''] of entries) {
    const types = `${'../'.repeat(name.split('/').length)}types/${source.replace(/ts$/, 'js')}`
    writeFileSync(`dist/entries/${name}.d.ts`, `export * from '${types}'\n`)
  }
}

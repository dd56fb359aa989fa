import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect } from '../../rig/index.ts'

/** This path must be removed too, since a mini program's stacks include the fake host's frames. */
const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url))

/** Copies a recording into `format-1-later`, without this computer's paths. */
export function keepAsFixture(tapline, folder) {
  const out = fileURLToPath(
    new URL(`../fixtures/format-1-later/recordings/${basename(folder)}`, import.meta.url),
  )
  expect(existsSync(out), 'Give FIXTURE a new name').toBe(false)
  cpSync(folder, out, {
    recursive: true,
    filter: (path) => !['index', 'baseline.json'].includes(basename(path)),
  })
  for (const name of readdirSync(out, { recursive: true }).filter((name) => /json$/.test(name))) {
    const text = readFileSync(join(out, name), 'utf8')
      .replaceAll(tapline.root, '/shop')
      .replaceAll(CHECKOUT, '/tapline/')
    for (const leak of [`${tmpdir()}/`, `${homedir()}/`]) expect(text, name).not.toContain(leak)
    writeFileSync(join(out, name), text)
  }
}

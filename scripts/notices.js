// Writes out the licences of the bundled packages, as those licences require.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { readJson } from './run.js'

const COPYRIGHT = /^[ \t]*Copyright (?!\[).*$/gm

/** @param {import('esbuild').Metafile[]} metafiles */
export function writeNotices(metafiles) {
  const inputs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap((output) => Object.entries(output.inputs))
  const folders = inputs.flatMap(
    ([path, { bytesInOutput }]) =>
      (bytesInOutput > 0 && /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0]) || [],
  )
  /** @type {Map<string, string[]>} Most packages share their terms, and differ only in the copyright. */
  const holdersByTerms = new Map()
  for (const folder of [...new Set(folders)].sort()) {
    const { holder, terms } = readLicence(folder)
    holdersByTerms.set(terms, [...(holdersByTerms.get(terms) ?? []), holder])
  }
  const sections = [...holdersByTerms].map(([terms, holders]) => `${holders.join('\n')}\n\n${terms}\n`)
  const opening = 'Tapline holds code from these packages. The terms under each list apply to all of it.\n'
  writeFileSync('dist/NOTICES.txt', [opening, ...sections].join('\n-----\n\n'))
}

/** @type {(folder: string) => {holder: string, terms: string}} */
function readLicence(folder) {
  const { name, version, license } = readJson(join(folder, 'package.json'))
  const files = readdirSync(folder).filter((file) => /^(licen[sc]e|notice|copying)/i.test(file))
  // rrweb's packages name their licence, and ship no copy of it.
  if (files.length === 0 && license === 'MIT' && /^(?:@rrweb\/|rrweb|rrdom)/.test(name))
    return {
      ...readLicence('.'),
      holder: `${name} ${version}\n  Copyright (c) the contributors of rrweb (https://github.com/rrweb-io/rrweb)`,
    }
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file to ship.`)
  const text = files.map((file) => readFileSync(join(folder, file), 'utf8')).join('\n\n')
  const copyrights = (text.match(COPYRIGHT) ?? []).map((line) => `  ${line.trim()}`)
  const paragraphs = text
    .replace(COPYRIGHT, '')
    .trim()
    .split(/\n\s*\n/)
  return {
    holder: [`${name} ${version}`, ...copyrights].join('\n'),
    terms: paragraphs
      .map((paragraph) => paragraph.trim().replace(/\s+/g, ' '))
      .filter((paragraph) => !/^\W*(The )?MIT License\W*(MIT\W*)?$/i.test(paragraph))
      .join('\n\n'),
  }
}

import { dirname, join, posix, resolve } from 'node:path'
import { type Project, readInside, type TextFile, tails } from './files.ts'
import { inlineMap, mappedScript, mapReference, parseMap } from './mapped-script.ts'
import { plainScript } from './plain-script.ts'
import type { Reading } from './script.ts'
import { decodePath } from './source-name.ts'

/** `index-B3x_9aQf.js` or `main.3f2a9c1e.js`, but not `app-checkout.js`. */
const CONTENT_HASH = /(?:^|[.-])(?:(?=[\w-]{0,7}\d|[\w-]{1,7}[A-Z])[\w-]{8}|[\da-f]{9,32})(?:\.chunk)?\.m?js$/

/** Reads a file that a Node process ran, if the file is in the project. */
export async function readProjectScript(file: string, project: Project): Promise<Reading | 'foreign'> {
  const script = await readInside(project.root, file)
  if (!script) return 'foreign'
  const map = await readMap(project.root, script)
  if (map) return mapped(project.root, map, script.modifiedAt, project)
  return {
    contents: [script.text, String(script.modifiedAt)],
    parse: async () => plainScript(script.text, script.path, script),
  }
}

/**
 * Reads a built script's map from the first folder that has a suffix of its path.
 * `code` is the script as it was served, if that is known.
 */
export async function readBuiltScript(
  urlPath: string,
  folders: string[],
  project: Project,
  code?: string,
): Promise<Reading | undefined> {
  for (const tail of tails(urlPath)) {
    for (const folder of folders) {
      const script = await readInside(folder, tail)
      if (script && code !== undefined && script.text !== code) continue
      const map = (script && (await readMap(folder, script))) ?? (await readInside(folder, `${tail}.map`))
      if (!map) continue
      // A content hash in the name means that the code is the same whenever it was built.
      return mapped(folder, map, CONTENT_HASH.test(posix.basename(tail)) ? 0 : map.modifiedAt, project)
    }
  }
  return undefined
}

export async function readMap(folder: string, script: TextFile): Promise<TextFile | undefined> {
  const reference = mapReference(script.text)
  if (!reference) return undefined
  const text = inlineMap(reference)
  return text ? { ...script, text } : readInside(folder, join(dirname(script.path), decodePath(reference)))
}

/** Uses the time of the build, not of its sources, because editing a source does not change the code that runs. */
function mapped(folder: string, map: TextFile, changedAt: number, project: Project): Reading {
  const location = { file: resolve(folder, map.path) }
  const found = { location, builtAt: map.modifiedAt, characters: map.text.length }
  return {
    contents: [map.text, String(changedAt)],
    parse: async () => ({ ...(await mappedScript(parseMap(map.text), found, project)), changedAt }),
  }
}

import { posix } from 'node:path'

export interface SourceName {
  /** Uses forward slashes. If there is no `absolute`, it is relative to the app's folder. */
  path: string
  /** The file's path on the computer that built the script, if the name gives it. */
  absolute?: string
}

/** Where a map was found. Its relative names are resolved against this location. */
export type MapLocation = { urlPath: string } | { file: string }

/** Reads an entry of a map's `sources`, as Vite, Rollup, webpack, Turbopack and tsc write them. */
export function parseSourceName(source: string, location: MapLocation): SourceName {
  const name = decodePath(source.replace(/\?.*/s, '')).replaceAll('\\', '/')

  const bundled = /^(?:webpack(?:-internal)?|turbopack):\/\/(?:@[^/]+\/)?[^/]*\/(.*)$/.exec(name)?.[1]
  if (bundled !== undefined) return relativeName(bundled.replace(/^(?:\[project\]|\([\w-]+\)(?=\/\.))\//, ''))
  if (name.startsWith('file://')) return absoluteName(name.replace(/^file:\/\/[^/]*/, ''))
  if (/^[a-z][\w+.-]+:\/\//i.test(name)) return relativeName(name.replace(/^[^/]*\/\/[^/]*/, ''))

  const isAbsolute = /^(?:[a-z]:)?\//i.test(name)
  if ('file' in location) {
    const absolute = isAbsolute ? name : posix.join(posix.dirname(location.file.replaceAll('\\', '/')), name)
    return { ...relativeName(name), absolute }
  }
  const path = isAbsolute ? name : posix.join(posix.dirname(location.urlPath), name)
  const outsideViteRoot = /\/@fs(\/.*)/.exec(path)?.[1]
  if (outsideViteRoot) return absoluteName(outsideViteRoot)
  return isAbsolute ? { ...relativeName(path), absolute: path } : relativeName(path)
}

export function decodePath(path: string): string {
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}

function relativeName(path: string): SourceName {
  return { path: posix.normalize(`/${path}`).slice(1) }
}

function absoluteName(path: string): SourceName {
  const absolute = path.replace(/^\/(?=[a-z]:)/i, '')
  return { path: absolute, absolute }
}

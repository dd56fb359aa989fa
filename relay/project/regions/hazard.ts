import { clip } from '../../plain.ts'

/** The reason why a region is not safe to remove. */
export interface Hazard {
  kind: 'name_in_use' | 'empty_block' | 'open_bracket' | 'product_code' | 'unparsed'
  message: string
}

export const OPEN_BRACKET: Hazard = {
  kind: 'open_bracket',
  message: 'it is part of a statement or block that goes on outside it',
}
export const EMPTY_BLOCK: Hazard = {
  kind: 'empty_block',
  message: 'it is the whole body of a block. Remove the block, or give it a body',
}

export function notLogging(code: string): Hazard {
  // Remove the report key before clipping, because a truncated key would not be recognised and masked later.
  const shown = clip(
    code
      .replace(/(?<=\/__tapline\/)[\w/-]+/g, '…')
      .trim()
      .replace(/\s+/g, ' '),
    60,
  )
  return {
    kind: 'product_code',
    message: `\`${shown}\` may do more than log. Move it out of the markers, or delete the region yourself`,
  }
}

export function nameInUse(name: string, user = 'code outside it'): Hazard {
  return { kind: 'name_in_use', message: `it defines ${name}, which ${user} still uses` }
}

export function notForProbes(name: string): Hazard {
  return {
    kind: 'product_code',
    message: `it defines ${name}, which may be there for the app. Move it out of the markers, or delete the region yourself`,
  }
}

/** An address or a file that only a debugging session writes to. */
export const PROBE_DESTINATION =
  /TAPLINE_URL|\/__tapline\/|(127\.0\.0\.1|localhost):\d+\/(log\b|ingest\/)|\/ingest\/[\da-f]{8}-|\.cursor\b|\bdebug[\w-]*\.(log|ndjson)/

import type { Line } from './line.ts'

/**
 * Equal for all the lines of one request, or of one call to a mini program's host. A slow request is recorded
 * as unfinished, again when it ends, and again if its body fails.
 */
export function requestKey(line: Line): string | undefined {
  if ((line.kind !== 'network' && line.kind !== 'api') || line.data.id === undefined) return undefined
  return `${line.device}/${line.stream}/${line.data.id}`
}

export function isUnfinished(line: Line): boolean {
  return (line.kind === 'network' || line.kind === 'api') && !!line.data.unfinished
}

/** Keeps the last line of each request. */
export function withoutSuperseded(lines: Line[]): Line[] {
  const lastSeqs = new Map<string | undefined, number>()
  for (const line of lines)
    lastSeqs.set(requestKey(line), Math.max(line.seq, lastSeqs.get(requestKey(line)) ?? 0))
  return lines.filter((line) => !requestKey(line) || lastSeqs.get(requestKey(line)) === line.seq)
}

export interface ProbeLine {
  name: string
  hypothesis?: string | undefined
  /** Whatever follows the name and the hypothesis. */
  rest: string
}

/** Parses `[tapline] checkout.submit H1 …`, the way to write a probe as a plain log line, with no import. */
export function parseProbeLine(line: string): ProbeLine | undefined {
  const match = /^\s*\[tapline\] *(\S+)(?: +(H\d[\w,]*)(?!\S))?/.exec(line)
  if (!match) return undefined
  return { name: match[1] as string, hypothesis: match[2], rest: line.slice(match[0].length).trim() }
}

/** Guesses, from a person's reproduction, what a replay of it could be judged by. */
import { plain } from '../../plain.ts'
import { LOOKS_WRONG } from '../kinds/screen.ts'
import type { Line } from '../line.ts'
import { shellWords } from '../triggers.ts'

export interface LikelySymptom {
  flag?: string
  /** What the agent has to check before it uses the flag. */
  condition?: string
}

const LONGEST_TEXT = 60
const SHORTEST_FREEZE_MS = 500
/** Placeholders for text that was truncated, masked or absent. They never appeared on the screen. */
const STAND_IN = /…|\[(?:masked|cut)|^\(.*\)$/

function isUsable(text: unknown): text is string {
  if (typeof text !== 'string' || text.length > LONGEST_TEXT) return false
  return /^[^\s-]/.test(text) && plain(text) === text && !STAND_IN.test(text)
}

function shows(text: string): LikelySymptom {
  return { flag: `--shows ${shellWords([text])}`, condition: 'if that text is the bug' }
}

/** `hasError` means that the page had a new error. A replay that is given no symptom is judged by that error. */
export function likelySymptom(lines: Line[], hasError: boolean): LikelySymptom | undefined {
  const changes = lines.flatMap((line) =>
    line.kind === 'screen' && line.name === 'changed' ? line.data : [],
  )
  const replaced = changes.flatMap(({ changed = [] }) => changed.map(([, to]) => to)).filter(isUsable)
  const added = changes
    .flatMap(({ appeared = [], flashed = [] }) => [...appeared, ...flashed.map(([text]) => text)])
    .filter(isUsable)
  const wrong = [...added, ...replaced].findLast((text) => LOOKS_WRONG.test(text))
  if (wrong) return shows(wrong)
  if (hasError) return {}

  const stalls = lines.filter((line) => line.kind === 'perf' && line.name === 'stall' && !line.data.loading)
  const longest = stalls.reduce((most, { ms = 0 }) => Math.max(most, ms), 0)
  // This computer is probably faster than the phone.
  if (longest >= SHORTEST_FREEZE_MS)
    return { flag: `--freezes ${Math.round(longest / 2)}`, condition: 'if the freeze is the bug' }
  if (lines.findLast(({ kind }) => kind === 'screen')?.name === 'unchanged')
    return { flag: '--lacks "<the text that should have appeared>"' }
  const last = replaced.at(-1)
  return last ? shows(last) : undefined
}
